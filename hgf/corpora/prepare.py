"""From a corpus on disk to utterances that are fit to train on."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hgf.corpora.audit import duplicate_ids
from hgf.corpora.corpus import Corpus
from hgf.corpora.media_screening import screen
from hgf.corpora.settings import CorpusSettings
from hgf.corpora.splitting import FEWEST_TO_CUT
from hgf.data.schema import SPLITS, Clip, Utterance, training_labels
from hgf.errors import UserError
from hgf.staleness.fingerprints import fingerprints


def prepare(corpus: Corpus, settings: CorpusSettings, sourceless: Collection[str] = ()) -> Corpus:
    """Mask what cannot be read, refuse what cannot be trained on, and hash every clip.

    The modalities in `sourceless` have extractors that need no media or words.
    """
    _require_trainable(corpus.utterances, settings.root)
    read = tuple(modality for modality in settings.modalities if modality not in sourceless)
    corpus = screen(corpus, read)
    require_coverage(corpus, settings.model_copy(update={"modalities": read}))
    return replace(corpus, utterances=with_digests(corpus.utterances, corpus.folder))


def with_digests(utterances: Sequence[Utterance], folder: Path) -> list[Utterance]:
    """The utterances with each clip's digest. Relative paths start at `folder`."""
    clips = (clip for u in utterances for clip in (u.audio, u.video) if clip)
    digests = fingerprints(folder, (clip.path for clip in clips))

    def hashed(clip: Clip | None) -> Clip | None:
        return clip and replace(clip, digest=digests[clip.path])

    return [replace(u, audio=hashed(u.audio), video=hashed(u.video)) for u in utterances]


def require_coverage(corpus: Corpus, settings: CorpusSettings) -> None:
    """A few bad clips are masked. Many mean a half-unpacked archive or a wrong path."""
    gaps = []
    for modality in settings.modalities:
        counts = []
        for split in SPLITS:
            found = [corpus.has(u, modality) for u in corpus.utterances if u.split == split]
            nothing_to_learn_from = split == "train" and not any(found)
            if nothing_to_learn_from or sum(found) / len(found) < settings.min_coverage:
                counts.append(f"{sum(found):,} of {len(found):,} {split}")
        if counts:
            gaps.append(f"{modality} for {', '.join(counts)} utterances")
    if gaps:
        raise UserError(
            f"{settings.root}: found {'; '.join(gaps)}.\n"
            "Unpack the rest (`hgf audit` lists what is absent), shorten corpus.modalities, "
            f"or lower corpus.min_coverage ({settings.min_coverage:g})."
        )


def _require_trainable(utterances: Sequence[Utterance], root: str) -> None:
    if twice := next(duplicate_ids(utterances), None):
        raise UserError(f"{root}: {twice.message} Give each utterance of a dialogue its own.")
    for split in SPLITS:
        if not any(u.label for u in utterances if u.split == split):
            raise UserError(
                f"{root} has no labelled {split} utterance. Training needs labels in train, dev "
                "and test; a table holds them in the columns 'label' and 'split'. With no splits, "
                f"a recording needs {FEWEST_TO_CUT} labelled utterances or more."
            )
    if len(training_labels(utterances)) < 2:
        raise UserError(f"{root}: every training utterance has the same label. Two are needed.")


def source_of(corpus: Corpus, settings: CorpusSettings) -> dict[str, Any]:
    """What a bundle and a report say of where the data came from."""
    source: dict[str, Any] = {
        "kind": settings.kind,
        "corpus": corpus.name,
        "name": Path(settings.root).name,
        "language": settings.language,
    }
    if corpus.made_up:
        source["made_up"] = True
    if settings.most:
        source["is_slice"] = True
    return source
