"""What every model is: standardised features in, a vote of heads out."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data

from hgf.graphs.graphset import present_features
from hgf.graphs.relations import RELATIONS
from hgf.models.heads import FUSED, Head, Output
from hgf.models.settings import ModelSettings
from hgf.nn.neighbourhood import Neighbourhood
from hgf.nn.standardiser import Standardiser


class Network(nn.Module):
    """A subclass takes these arguments, and its `forward` takes a `Batch` to an `Output`."""

    def __init__(self, settings: ModelSettings, dims: Mapping[str, int], classes: int) -> None:
        super().__init__()
        self.modalities = list(dims)
        self.dropout = nn.Dropout(settings.dropout)
        self.standardise = nn.ModuleDict({m: Standardiser(dims[m]) for m in dims})

    def fit_statistics(self, graphs: Sequence[Data]) -> None:
        for modality, standardiser in self.standardise.items():
            assert isinstance(standardiser, Standardiser)
            standardiser.fit(present_features(graphs, modality))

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
