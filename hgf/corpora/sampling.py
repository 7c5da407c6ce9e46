"""A slice of a corpus, for a quick trial or for one part of a mix."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hgf.corpora.corpus import Corpus
from hgf.data.schema import SPLITS, Dialogue, Split, Utterance, group_dialogues
from hgf.data.store import digest
from hgf.vectors import Vectors


def sliced(corpus: Corpus, most: int | Mapping[Split, int] | None) -> Corpus:
    """The corpus with about `most` utterances in each split, and with just their features."""
    if not most:
        return corpus
    rows = sample(corpus.utterances, dict.fromkeys(SPLITS, most) if isinstance(most, int) else most)
    keys = {utterance.key for utterance in rows}
    features = {}
    for modality, given in corpus.features.items():
        by_key = {key: vector for key, vector in given.by_key.items() if key in keys}
        flags = {key: found for key, found in given.flags.items() if key in keys}
        features[modality] = Vectors(given.width, by_key, flags)
    findings = [f for f in corpus.findings if f.utterance is None or f.utterance in keys]
    return replace(corpus, utterances=rows, features=features, findings=findings)


def sample(utterances: Sequence[Utterance], most: Mapping[Split, int]) -> list[Utterance]:
    """Whole dialogues, until each split in `most` has that many utterances. Others stay whole."""
    room = dict(most)
    kept = set()
    for dialogue in sorted(group_dialogues(utterances), key=_place):
        split = dialogue[0].split
        if room.get(split, 1) > 0:
            kept.add((split, dialogue[0].dialogue))
        if split in room:
            room[split] -= len(dialogue)
    return [u for u in utterances if (u.split, u.dialogue) in kept]


def _place(dialogue: Dialogue) -> tuple[bool, str]:
    """Labelled ones come first. The rest is by a hash, so a larger sample holds a smaller one."""
    return not any(utterance.label for utterance in dialogue), digest(dialogue[0].dialogue)
