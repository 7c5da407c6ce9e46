"""Join a manifest and its features into graphs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import torch

from hgf.data.schema import (
    GENDERS,
    SPLITS,
    Dialogue,
    Split,
    Utterance,
    group_dialogues,
    training_labels,
)
from hgf.data.shares import share_shifts
from hgf.errors import UserError
from hgf.graphs.graph import Graph
from hgf.graphs.graphset import UNKNOWN, GraphSet
from hgf.graphs.relations import build_edges, number_speakers, reach_of
from hgf.vectors import Vectors

MAX_EDGES_PER_DIALOGUE = 4_000_000


def build_graphs(
    utterances: Sequence[Utterance],
    features: Mapping[str, Vectors],
    window: int | None,
    labels: Sequence[str] | None = None,
) -> dict[Split, GraphSet]:
    """Build each split's graphs.

    Args:
        utterances: The whole corpus, with each dialogue in spoken order.
        features: Each modality's vectors.
        window: How many utterances on either side each one is joined to. None joins them all.
        labels: The classes, in order. By default, the training split's labels, sorted.
    """
    labels = list(labels or training_labels(utterances))
    dims = {modality: vectors.width for modality, vectors in features.items()}
    for modality, vectors in features.items():
        if not any(u.key in vectors.by_key for u in utterances if u.split == "train"):
            reasons = Counter(flag for flags in vectors.flags.values() for flag in flags)
            raise UserError(
                f"No training utterance gave a {modality} feature ({', '.join(reasons)}). "
                f"Check the media, or take {modality} out of corpus.modalities."
            )
    sets = {}
    shifts = share_shifts(utterances, labels)
    for split in SPLITS:
        dialogues = group_dialogues(u for u in utterances if u.split == split)
        graphs = [build_graph(dialogue, features, labels, window) for dialogue in dialogues]
        for graph, dialogue in zip(graphs, dialogues, strict=True):
            if shifts and split == "train":
                graph.shift = torch.from_numpy(np.stack([shifts[u.corpus] for u in dialogue]))
        keys = [utterance.key for utterance in chain.from_iterable(dialogues)]
        sets[split] = GraphSet(graphs, keys, labels, dims)
    return sets


def build_graph(
    dialogue: Dialogue, features: Mapping[str, Vectors], labels: Sequence[str], window: int | None
) -> Graph:
    """One dialogue's graph. The other arguments are those of `build_graphs`."""
    length = len(dialogue)
    neighbours = length if window is None else min(length, 2 * window + 1)
    if length * neighbours > MAX_EDGES_PER_DIALOGUE:
        raise UserError(
            f"Dialogue {dialogue[0].dialogue} has {length:,} utterances, and would pass the limit "
            f"of {MAX_EDGES_PER_DIALOGUE:,} edges. Lower graphs.window, or split the dialogue."
        )
    speakers = number_speakers([u.speaker for u in dialogue])
    edge_index, edge_type = build_edges(speakers, window)
    numbers = {None: UNKNOWN} | {label: number for number, label in enumerate(labels)}
    graph = Graph(
        num_nodes=length,
        reach=reach_of(edge_index),
        edge_index=edge_index,
        edge_type=edge_type,
        speaker=speakers,
        y=torch.tensor([numbers.get(u.label, len(labels)) for u in dialogue]),
        gender=torch.tensor([GENDERS.index(u.gender) if u.gender else UNKNOWN for u in dialogue]),
    )
    for modality, vectors in features.items():
        zeros = np.zeros(vectors.width, np.float32)
        rows = [vectors.by_key.get(utterance.key, zeros) for utterance in dialogue]
        graph[f"x_{modality}"] = torch.from_numpy(np.stack(rows))
        graph[f"has_{modality}"] = torch.tensor([u.key in vectors.by_key for u in dialogue])
    return graph
