"""All that an extractor gets to see of a corpus, so that nothing else can make it stale."""

from collections.abc import Iterable

from hgf.data.schema import SOURCES, Utterance


def view(
    utterances: Iterable[Utterance], modality: str, needs_source: bool, *more: str
) -> list[Utterance]:
    source = SOURCES[modality]
    fields = (source, *["speaker"] * (modality == "text"), *more)
    return [u.only(*fields) for u in utterances if getattr(u, source) or not needs_source]


def fitting_view(
    utterances: Iterable[Utterance], modality: str, needs_source: bool
) -> list[Utterance]:
    """Never the test split. Labels go to text alone, so that a corrected one decodes no media."""
    known = (utterance for utterance in utterances if utterance.split != "test")
    return view(known, modality, needs_source, *["label", "corpus"] * (modality == "text"))
