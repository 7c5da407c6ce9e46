"""What `model.correction` puts in place of HGF-MiLaG's emotion heads and their vote."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from hgf.graphs.graph import Batch
from hgf.graphs.graphset import UNKNOWN
from hgf.models.heads import FUSED, Head, Output, classifier, presence
from hgf.models.pool import Pool

GAIN = 32.0


class OwnClassifier(nn.Module):
    """Logistic regression on one modality's features, starting from zero.

    Adam moves every weight at about one pace, so a narrow modality, or a bias, would take many
    times longer to learn than a wide one. A gain of `GAIN / √width` evens that out.
    """

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(classes, width))
        self.bias = nn.Parameter(torch.zeros(classes))

    def forward(self, x: Tensor) -> Tensor:
        return GAIN * (x @ self.weight.T / x.shape[1] ** 0.5 + self.bias)


class Correction(nn.Module):
    """Each modality has a classifier of its own, and the graphs correct their pooled answer.

    Every classifier, and the graphs, learn from their own mistakes alone, so a strong modality
    cannot starve a weak one.

    Args:
        dims: The width of each modality's features.
        classes: How many classes there are.
        width: The width of each modality's nodes.
        read: The width of the graphs' output, which their head reads.
        dropout: The dropout in that head.
    """

    def __init__(
        self, dims: Mapping[str, int], classes: int, width: int, read: int, dropout: float
    ) -> None:
        super().__init__()
        self.own = nn.ModuleDict({m: OwnClassifier(dims[m], classes) for m in dims})
        self.into_stream = nn.ModuleDict({m: nn.Linear(width, width, bias=False) for m in dims})
        for layer in self.into_stream.parameters():
            nn.init.eye_(layer)
        self.head = classifier(read, width, classes, dropout)
        self.pool = Pool(list(dims), classes)

    def join(self, nodes: Mapping[str, Tensor]) -> Tensor:
        """The modalities as one stream. It is a sum, so that one more changes no shape."""
        return torch.stack([into(nodes[m]) for m, into in self.into_stream.items()]).sum(dim=0)

    def mute(self, modality: str) -> None:
        """Keep `modality` out of the joined stream until training brings it in."""
        nn.init.zeros_(self.get_parameter(f"into_stream.{modality}.weight"))

    def forward(self, features: Mapping[str, Tensor], nodes: Tensor, batch: Batch) -> Output:
        opinions = {
            m: Head(own(features[m]), presence(m, batch), 1.0, votes=False)
            for m, own in self.own.items()
        }
        graph = self.head(nodes)
        answer = graph if self.training else self.pool(opinions, graph)
        emotion = {FUSED: Head(answer, presence(FUSED, batch), 1.0)} | opinions
        return Output(emotion, gender={}, nodes=nodes, extras={"graph": graph})

    def fit(self, outputs: Sequence[Output], classes: Tensor, class_weights: Tensor | None) -> None:
        """Fit the pool to the model's `outputs` on dev, whose true labels are `classes`."""
        graph = torch.cat([output.extras["graph"] for output in outputs])
        known = (classes != UNKNOWN) & (classes < graph.shape[1])
        opinions = {}
        for m in self.own:
            logits = torch.cat([output.emotion[m].logits for output in outputs])[known]
            present = torch.cat([output.emotion[m].present for output in outputs])[known]
            opinions[m] = Head(logits, present, 1.0)
        if known.any():
            self.pool.fit(opinions, graph[known], classes[known], class_weights)
