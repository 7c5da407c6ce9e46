"""The graphs that a model is trained on."""

from collections.abc import Mapping, Sequence
from typing import Any

from hgf.components.settings import read_section
from hgf.data.schema import Split, Utterance
from hgf.graphs.build import build_graphs
from hgf.graphs.graphset import GraphSet
from hgf.graphs.settings import GraphSettings
from hgf.models.adapting import StartSettings, labels_to_learn
from hgf.vectors import Vectors


def training_graphs(
    utterances: Sequence[Utterance], features: Mapping[str, Vectors], params: Mapping[str, Any]
) -> dict[Split, GraphSet]:
    """Each split's graphs, as the sections `graphs` and `start` of `params` say."""
    window = read_section(params, "graphs", GraphSettings).window
    labels = labels_to_learn(utterances, features, read_section(params, "start", StartSettings))
    return build_graphs(utterances, features, window, labels)
