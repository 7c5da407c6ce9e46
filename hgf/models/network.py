"""What every model is: standardised features in, a vote of heads out."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from hgf.components.kind import Component
from hgf.components.settings import Settings as BaseSettings
from hgf.graphs.graph import Batch, Graph
from hgf.graphs.graphset import GraphSet, present_features
from hgf.graphs.relations import RELATIONS
from hgf.models.heads import FUSED, Head, Output
from hgf.models.loss import joint_loss
from hgf.nn.neighbourhood import Neighbourhood
from hgf.nn.standardiser import Standardiser


class Network(nn.Module, Component):
    """A subclass takes these arguments, and its `forward` takes a `Batch` to an `Output`."""

    class Settings(BaseSettings):
        width: PositiveInt = 160
        dropout: float = Field(0.1, ge=0, lt=1)

    def __init__(self, settings: Any, dims: Mapping[str, int], classes: int) -> None:
        super().__init__()
        self.settings = settings
        self.modalities = list(dims)
        self.dropout = nn.Dropout(settings.dropout)
        self.standardise = nn.ModuleDict({m: Standardiser(dims[m]) for m in dims})

    def loss(self, output: Output, batch: Batch) -> Tensor:
        """What training lowers. A subclass adds its own terms to this."""
        return joint_loss(output, batch.y, batch.gender, batch.class_weights)

    def fit_statistics(self, graphs: Sequence[Graph]) -> None:
        for modality, standardiser in self.standardise.items():
            assert isinstance(standardiser, Standardiser)
            standardiser.fit(present_features(graphs, modality))

    def fit_on_dev(self, dev: GraphSet, class_weights: Tensor | None) -> None:
        """Before each epoch is scored: a place to set the few buffers that training cannot."""

    def mute(self, modality: str) -> None:
        """Give no effect, until it is trained, to a modality that the starting model lacked."""

    def features(self, batch: Batch, modality: str) -> Tensor:
        return self.standardise[modality](batch[f"x_{modality}"], batch[f"has_{modality}"])

    def joined_features(self, batch: Batch) -> Tensor:
        return torch.cat([self.features(batch, modality) for modality in self.modalities], dim=1)


def neighbourhood_of(batch: Batch) -> Neighbourhood:
    edges = batch.edge_index, batch.edge_type
    return Neighbourhood.from_edges(*edges, batch.num_nodes, RELATIONS, batch.reach)


def sole_head(classifier: nn.Module, nodes: Tensor) -> Output:
    """The output of a model with one classifier and no gender task."""
    everyone = torch.ones(len(nodes), dtype=torch.bool, device=nodes.device)
    return Output({FUSED: Head(classifier(nodes), everyone, 1.0)}, gender={}, nodes=nodes)
