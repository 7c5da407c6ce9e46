"""Group dialogues into batches, on whichever device holds them."""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import accumulate

import torch
from torch_geometric.data import Batch, Data

from hgf.graphs.graphset import axis_of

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
    for part, start in zip(parts, accumulate(lengths[:-1], initial=0), strict=True):
        part["edge_index"] = part["edge_index"] + start
    joined = {name: torch.cat([part[name] for part in parts], axis_of(name)) for name in parts[0]}
    counts = torch.tensor(lengths)
    dialogue = torch.repeat_interleave(counts).to(joined["edge_index"].device, non_blocking=True)
    return Batch(
        **joined, batch=dialogue, num_nodes=sum(lengths), lengths=counts, reach=max(reaches)
    )
