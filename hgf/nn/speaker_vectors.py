"""A learnt vector for each speaker's place in the dialogue."""

from torch import Tensor, nn

PLACES = 10


class SpeakerVectors(nn.Embedding):
    """From speakers, numbered by first appearance, to vectors. Those past the ninth share one."""

    def __init__(self, width: int) -> None:
        super().__init__(PLACES, width)
        nn.init.normal_(self.weight, std=0.1)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.clamp(max=PLACES - 1))
