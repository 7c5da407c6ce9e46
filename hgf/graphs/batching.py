"""Group dialogues into batches."""

from collections.abc import Sequence
from itertools import accumulate

import torch

from hgf.graphs.graph import Batch, Graph
from hgf.graphs.graphset import axis_of

LONG_DIALOGUE = 256


def group(graphs: Sequence[Graph], size: int) -> list[list[Graph]]:
    """Cut `graphs` into runs of up to `size`. A long dialogue goes alone, so as to pad no other."""
    runs: list[list[Graph]] = []
    has_room = False
    for graph in graphs:
        is_long = graph.num_nodes > LONG_DIALOGUE
        if is_long or not has_room:
            runs.append([])
        runs[-1].append(graph)
        has_room = not is_long and len(runs[-1]) < size
    return runs


def collate(graphs: Sequence[Graph]) -> Batch:
    """Join graphs into one batch, in which nodes are numbered on from dialogue to dialogue."""
    parts = [graph.to_dict() for graph in graphs]
    lengths = [part.pop("num_nodes") for part in parts]
    reaches = [part.pop("reach") for part in parts]
    for part, start in zip(parts, accumulate(lengths[:-1], initial=0), strict=True):
        part["edge_index"] = part["edge_index"] + start
    joined = {}
    for name in parts[0]:
        joined[name] = torch.cat([part[name] for part in parts], axis_of(name))
    counts = torch.tensor(lengths)
    dialogue = torch.repeat_interleave(counts).to(joined["edge_index"].device, non_blocking=True)
    return Batch(
        **joined, batch=dialogue, num_nodes=sum(lengths), lengths=counts, reach=max(reaches)
    )
