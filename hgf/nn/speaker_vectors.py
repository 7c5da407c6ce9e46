"""A learnt vector for the first speaker of a dialogue, one for the second, and so on."""

from torch import Tensor, nn

PLACES = 10


class SpeakerVectors(nn.Embedding):
    """From `batch.speaker` to `(nodes, width)`. Speakers after the ninth share one vector."""

    def __init__(self, width: int) -> None:
        super().__init__(PLACES, width)
        nn.init.normal_(self.weight, std=0.1)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.clamp(max=PLACES - 1))
