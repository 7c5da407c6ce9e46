"""A split's graphs, in memory and on disk."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import torch

from hgf.compute.geometric import import_geometric
from hgf.data.store import digest
from hgf.data.weights import read_weights, write_weights
from hgf.graphs.graph import Graph
from hgf.graphs.relations import reach_of

if TYPE_CHECKING:
    from torch_geometric.data import Data

UNKNOWN = -1


@dataclass(frozen=True)
class GraphSet:
    dialogues: list[Graph]
    keys: list[str]  # Of every node, graph after graph
    labels: list[str]  # A label that training lacks is numbered len(labels).
    dims: dict[str, int]

    @cached_property
    def graphs(self) -> "list[Data]":
        """The dialogues, as PyTorch Geometric's `Data`."""
        geometric = import_geometric()
        return [geometric.data.Data(**graph.to_dict()) for graph in self.dialogues]

    def to(self, device: torch.device) -> "GraphSet":
        return replace(self, dialogues=[graph.to(device) for graph in self.dialogues])

    def digest(self) -> str:
        return digest(self.labels, list(self.dims.items()), tensor_digest(self._packed()))

    def classes(self) -> np.ndarray:
        """Every node's `y`, in the order of `keys`."""
        return torch.cat([graph.y for graph in self.dialogues]).cpu().numpy()

    def write(self, path: Path) -> None:
        facts = {"keys": self.keys, "labels": self.labels, "dims": self.dims}
        write_weights(path, "graphs", self._packed(), **facts)

    def _packed(self) -> dict[str, torch.Tensor]:
        graphs = self.dialogues
        names = sorted(name for name, x in graphs[0].to_dict().items() if torch.is_tensor(x))
        return {name: torch.cat([g[name] for g in graphs], axis_of(name)) for name in names} | {
            "nodes": torch.tensor([graph.num_nodes for graph in graphs]),
            "edges": torch.tensor([len(graph.edge_type) for graph in graphs]),
        }

    @classmethod
    def read(cls, path: Path) -> "GraphSet":
        tensors, facts = read_weights(path, "graphs")
        nodes, edges = tensors.pop("nodes").tolist(), tensors.pop("edges").tolist()
        parts = {
            name: tensor.split(edges if name.startswith("edge_") else nodes, axis_of(name))
            for name, tensor in tensors.items()
        }
        graphs = [
            Graph(num_nodes=count, **{name: part[index] for name, part in parts.items()})
            for index, count in enumerate(nodes)
        ]
        for graph in graphs:
            graph.reach = reach_of(graph.edge_index)
        return cls(graphs, **facts)


def present_features(graphs: Sequence[Graph], modality: str) -> torch.Tensor:
    """A row for each node that has the modality."""
    return torch.cat([g[f"x_{modality}"][g[f"has_{modality}"]] for g in graphs])


def tensor_digest(tensors: Mapping[str, torch.Tensor]) -> str:
    content = hashlib.sha256()
    for tensor in tensors.values():
        content.update(tensor.cpu().contiguous().numpy().data)
    return content.hexdigest()


def axis_of(name: str) -> int:
    """The axis along which graphs' tensors of this name are joined."""
    return 1 if name == "edge_index" else 0
