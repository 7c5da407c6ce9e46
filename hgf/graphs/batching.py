"""Group dialogues into batches, on whichever device holds them."""

from collections.abc import Iterator, Sequence
from copy import copy

import torch
from torch_geometric.data import Batch, Data

LONG_DIALOGUE = 256


def on_device(graphs: Sequence[Data], device: torch.device) -> list[Data]:
    return [copy(graph).to(device) for graph in graphs]


def batches(graphs: Sequence[Data], size: int) -> Iterator[Batch]:
    """Runs of up to `size` dialogues, in order. A long one goes alone, to pad no others."""
    waiting: list[Data] = []
    for graph in graphs:
        if waiting and (
            len(waiting) == size or max(graph.num_nodes, waiting[0].num_nodes) > LONG_DIALOGUE
        ):
            yield collate(waiting)
            waiting = []
        waiting.append(graph)
    if waiting:
        yield collate(waiting)


def collate(graphs: Sequence[Data]) -> Batch:
    """One graph of many dialogues. `batch` gives each node's dialogue.

    `lengths` and `reach` stay on the host, so that no layer has to ask the device for a shape.
    """
    parts = [graph.to_dict() for graph in graphs]
    lengths, reaches = ([part.pop(name) for part in parts] for name in ("num_nodes", "reach"))
    counts, start = torch.tensor(lengths), 0
    for part, length in zip(parts, lengths, strict=True):
        part["edge_index"] = part["edge_index"].T + start
        start += length
    joined = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
    edges = joined.pop("edge_index").T
    dialogue = torch.repeat_interleave(counts).to(edges.device, non_blocking=True)
    shape = {"num_nodes": start, "lengths": counts, "reach": max(reaches)}
    return Batch(**joined, **shape, edge_index=edges, batch=dialogue)
