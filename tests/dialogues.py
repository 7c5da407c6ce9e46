"""Made-up dialogues with random features."""

from hgf.doctor.made_up import DIMS, LABELS, make_corpus
from hgf.graphs.build import build_graphs

__all__ = ["DIMS", "LABELS", "make_corpus", "make_graphs"]


def make_graphs(window=2, **options):
    return build_graphs(*make_corpus(**options), window)
