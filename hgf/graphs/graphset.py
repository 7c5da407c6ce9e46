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
    """The graphs of one split. `GraphSet.read(path)` opens those that the pipeline stored.

    Args:
        dialogues: A graph for each dialogue.
        keys: Every node's `Utterance.key`, graph after graph.
        labels: The name of each class. A label that training lacks has the class `len(labels)`.
        dims: The width of each modality's features.
    """

    dialogues: list[Graph]
    keys: list[str]
    labels: list[str]
    dims: dict[str, int]

    @cached_property
    def graphs(self) -> "list[Data]":
        """The dialogues, as PyTorch Geometric's `Data`."""
        geometric = import_geometric()
        return [geometric.data.Data(**graph.to_dict()) for graph in self.dialogues]

    def to(self, device: torch.device) -> "GraphSet":
        """A copy with every graph on `device`."""
        return replace(self, dialogues=[graph.to(device) for graph in self.dialogues])

    def digest(self) -> str:
        """A hash of all that training reads from the set."""
        return digest(self.labels, list(self.dims.items()), tensor_digest(self._packed()))

    def classes(self) -> np.ndarray:
        """Every node's `y`, in the order of `keys`."""
        return torch.cat([graph.y for graph in self.dialogues]).cpu().numpy()

    def write(self, path: Path) -> None:
        """Store the set at `path`, as safetensors."""
        facts = {"keys": self.keys, "labels": self.labels, "dims": self.dims}
        write_weights(path, "graphs", self._packed(), **facts)

    def _packed(self) -> dict[str, torch.Tensor]:
        """Each tensor joined over all graphs, with the counts by which `read` cuts them apart."""
        graphs = self.dialogues
        names = sorted(name for name, x in graphs[0].to_dict().items() if torch.is_tensor(x))
        packed = {}
        for name in names:
            packed[name] = torch.cat([graph[name] for graph in graphs], axis_of(name))
        packed["nodes"] = torch.tensor([graph.num_nodes for graph in graphs])
        packed["edges"] = torch.tensor([len(graph.edge_type) for graph in graphs])
        return packed

    @classmethod
    def read(cls, path: Path) -> "GraphSet":
        """Open the set that `write` stored at `path`."""
        tensors, facts = read_weights(path, "graphs")
        nodes = tensors.pop("nodes").tolist()
        edges = tensors.pop("edges").tolist()
        graphs = [Graph(num_nodes=count) for count in nodes]
        for name, tensor in tensors.items():
            sizes = edges if name.startswith("edge_") else nodes
            for graph, part in zip(graphs, tensor.split(sizes, axis_of(name)), strict=True):
                graph[name] = part
        for graph in graphs:
            graph.reach = reach_of(graph.edge_index)
        return cls(graphs, **facts)


def present_features(graphs: Sequence[Graph], modality: str) -> torch.Tensor:
    """The features of every node in `graphs` that has `modality`, as `(nodes, width)`."""
    return torch.cat([g[f"x_{modality}"][g[f"has_{modality}"]] for g in graphs])


def tensor_digest(tensors: Mapping[str, torch.Tensor]) -> str:
    """A hash of the tensors' values, in order."""
    content = hashlib.sha256()
    for tensor in tensors.values():
        content.update(tensor.cpu().contiguous().numpy().data)
    return content.hexdigest()


def axis_of(name: str) -> int:
    """The axis along which graphs' tensors of this name are joined."""
    return 1 if name == "edge_index" else 0
