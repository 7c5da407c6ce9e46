"""A split's graphs, in memory and on disk.

A graph has one node for each utterance, in order, with:

- `x_<modality>` `(nodes, width)`, zero where `has_<modality>` `(nodes,)` is false
- `speaker` `(nodes,)`, numbered by first appearance
- `y` and `gender` `(nodes,)`, `UNKNOWN` where there is none
- `edge_index` `(2, edges)` and `edge_type` `(edges,)`
- `reach`, the furthest that an edge spans
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch_geometric.data import Data

from hgf.checkpoint import read_weights, write_weights
from hgf.graphs.relations import reach_of

UNKNOWN = -1


@dataclass(frozen=True)
class GraphSet:
    graphs: list[Data]
    keys: list[str]  # Of every node, graph after graph
    labels: list[str]  # A label that training lacks is numbered len(labels).
    dims: dict[str, int]

    def classes(self) -> np.ndarray:
        """Every node's `y`, in the order of `keys`."""
        return torch.cat([graph.y for graph in self.graphs]).cpu().numpy()

    def write(self, path: Path) -> None:
        names = sorted(name for name, value in self.graphs[0] if isinstance(value, torch.Tensor))
        tensors = {name: torch.cat([g[name] for g in self.graphs], axis_of(name)) for name in names}
        tensors["nodes"] = torch.tensor([graph.num_nodes for graph in self.graphs])
        tensors["edges"] = torch.tensor([graph.num_edges for graph in self.graphs])
        write_weights(path, "graphs", tensors, keys=self.keys, labels=self.labels, dims=self.dims)

    @classmethod
    def read(cls, path: Path) -> "GraphSet":
        tensors, facts = read_weights(path, "graphs")
        nodes, edges = tensors.pop("nodes").tolist(), tensors.pop("edges").tolist()
        parts = {
            name: tensor.split(edges if name.startswith("edge_") else nodes, axis_of(name))
            for name, tensor in tensors.items()
        }
        graphs = [
            Data(num_nodes=count, **{name: part[index] for name, part in parts.items()})
            for index, count in enumerate(nodes)
        ]
        for graph in graphs:
            graph.reach = reach_of(graph.edge_index)
        return cls(graphs, **facts)


def present_features(graphs: Sequence[Data], modality: str) -> torch.Tensor:
    """A row for each node that has the modality."""
    return torch.cat([g[f"x_{modality}"][g[f"has_{modality}"]] for g in graphs])


def axis_of(name: str) -> int:
    """The axis along which graphs' tensors of this name are joined."""
    return 1 if name == "edge_index" else 0
