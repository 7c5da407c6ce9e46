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
    """The base of every model. A subclass's `forward` takes a `Batch` and returns an `Output`.

        class Linear(Network):
            def __init__(self, settings, dims, classes):
                super().__init__(settings, dims, classes)
                self.head = nn.Linear(sum(dims.values()), classes)

            def forward(self, batch):
                return sole_head(self.head, self.joined_features(batch))

    Args:
        settings: The class's own `Settings`, filled from the `model` section of params.yaml.
        dims: The width of each modality's features, for the modalities in use.
        classes: How many labels there are.
    """

    class Settings(BaseSettings):
        """Every model has a hidden `width` and a `dropout`. Extend this class to add more."""

        width: PositiveInt = 160
        dropout: float = Field(0.1, ge=0, lt=1)

    def __init__(self, settings: Any, dims: Mapping[str, int], classes: int) -> None:
        super().__init__()
        self.settings = settings
        self.modalities = list(dims)
        self.dropout = nn.Dropout(settings.dropout)
        self.standardise = nn.ModuleDict({m: Standardiser(dims[m]) for m in dims})

    def loss(self, output: Output, batch: Batch) -> Tensor:
        """The loss of `output`, which `forward` gave for `batch`. Override it to add terms."""
        return joint_loss(output, batch.y, batch.gender, batch.class_weights)

    def fit_statistics(self, graphs: Sequence[Graph]) -> None:
        """Take each feature's mean and spread from the training `graphs`."""
        for modality, standardiser in self.standardise.items():
            assert isinstance(standardiser, Standardiser)
            standardiser.fit(present_features(graphs, modality))

    def fit_on_dev(self, dev: GraphSet, class_weights: Tensor | None) -> None:
        """Called before each epoch is scored, so that a model can fit a few buffers to `dev`.

        `class_weights` are those of the loss, if it has any.
        """

    def mute(self, modality: str) -> None:
        """Called for a `modality` that the starting model lacked, so that it can begin unheard."""

    def features(self, batch: Batch, modality: str) -> Tensor:
        """One modality's standardised features, as `(nodes, width)`. Masked nodes are zero."""
        return self.standardise[modality](batch[f"x_{modality}"], batch[f"has_{modality}"])

    def joined_features(self, batch: Batch) -> Tensor:
        """Every modality's standardised features side by side, as `(nodes, sum of dims)`."""
        return torch.cat([self.features(batch, modality) for modality in self.modalities], dim=1)


def neighbourhood_of(batch: Batch) -> Neighbourhood:
    """The batch's edges, in the form that the graph layers of `hgf.nn` take."""
    return Neighbourhood.from_edges(
        batch.edge_index, batch.edge_type, batch.num_nodes, RELATIONS, batch.reach
    )


def sole_head(classifier: nn.Module, nodes: Tensor) -> Output:
    """The `Output` of a model with one classifier and no gender task.

    Args:
        classifier: A module from `(nodes, width)` to `(nodes, classes)` logits.
        nodes: The model's last vector for each utterance, as `(nodes, width)`.
    """
    everyone = torch.ones(len(nodes), dtype=torch.bool, device=nodes.device)
    return Output({FUSED: Head(classifier(nodes), everyone, 1.0)}, gender={}, nodes=nodes)
