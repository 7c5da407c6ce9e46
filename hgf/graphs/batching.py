"""Group dialogues into batches."""

from collections.abc import Sequence
from itertools import accumulate

import torch

from hgf.graphs.graph import Batch, Graph
from hgf.graphs.graphset import axis_of

LONG_DIALOGUE = 256


def group(graphs: Sequence[Graph], size: int) -> list[list[Graph]]:
    """Runs of up to `size` dialogues, in order. A long one goes alone, to pad no others."""
    runs: list[list[Graph]] = []
    for graph in graphs:
        joins = runs and max(graph.num_nodes, runs[-1][0].num_nodes) <= LONG_DIALOGUE
        if not joins or len(runs[-1]) == size:
            runs.append([])
        runs[-1].append(graph)
    return runs


def collate(graphs: Sequence[Graph]) -> Batch:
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
