"""One dialogue as a graph, and several joined into a batch."""

from types import SimpleNamespace
from typing import Any, Self

import torch


class Graph(SimpleNamespace):
    """One dialogue, with a node for each utterance. Read a part as `graph.y` or as `graph["y"]`.

    It is not PyTorch Geometric's `Data`, whose import would add seconds to every command.

    Attributes:
        x_<modality>: `(nodes, width)` features, such as `x_text`. They are zero where masked.
        has_<modality>: `(nodes,)`, false where the utterance lacks the modality.
        speaker: `(nodes,)` speakers, numbered by first appearance.
        y: `(nodes,)` classes, -1 where there is no label.
        gender: `(nodes,)`, 0 for female, 1 for male and -1 for unknown.
        edge_index: `(2, edges)` senders and receivers, as PyTorch Geometric takes them.
        edge_type: `(edges,)`, each edge's relation, from 0 to 7.
        shift: `(nodes, classes)`, only in the training split of a mix. See `share_shifts`.
        num_nodes: How many utterances there are.
        reach: The greatest distance, in utterances, that an edge spans.
    """

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def to(self, device: torch.device | str) -> Self:
        """A copy with every tensor on `device`."""
        moved = {}
        for name, part in vars(self).items():
            moved[name] = part.to(device) if torch.is_tensor(part) else part
        return type(self)(**moved)


class Batch(Graph):
    """What a model's `forward` is given: several dialogues as one `Graph`, one after another.

    Attributes:
        batch: `(nodes,)`, the number of each node's dialogue.
        lengths: `(dialogues,)`, each dialogue's count of nodes. It stays on the CPU, so that no
            layer has to wait for a GPU to learn a shape.
        class_weights: `(classes,)` under `train.class_weights`, and otherwise None.
    """

    class_weights: torch.Tensor | None = None
