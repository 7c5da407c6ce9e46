"""One dialogue as a graph, and several joined into a batch."""

from types import SimpleNamespace
from typing import Any, Self

import torch


class Graph(SimpleNamespace):
    """A node for each utterance, in order. Read a part as `graph.y` or as `graph["y"]`.

    - `x_<modality>` `(nodes, width)`, zero where `has_<modality>` `(nodes,)` is false
    - `speaker` `(nodes,)`, numbered by first appearance
    - `y` and `gender` `(nodes,)`, -1 where there is none
    - `edge_index` `(2, edges)` and `edge_type` `(edges,)`, as PyTorch Geometric takes them
    - `shift` `(nodes, classes)`, in a mix's training split: see `share_shifts`
    - `num_nodes`, and `reach`, the furthest that an edge spans

    It is not PyTorch Geometric's own class, whose import would add seconds to every command.
    """

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def to(self, device: torch.device | str) -> Self:
        parts = self.to_dict().items()
        return type(self)(**{n: x.to(device) if torch.is_tensor(x) else x for n, x in parts})


class Batch(Graph):
    """Dialogue after dialogue. `batch` gives each node's dialogue, and `lengths` each one's nodes.

    `lengths` and `reach` stay on the host, so that no layer has to ask the device for a shape.
    """

    class_weights: torch.Tensor | None = None  # `(classes,)`, in training that has them
