"""What a corpus holds, and what is wrong with it."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from hgf.corpora.corpus import Corpus, Finding
from hgf.corpora.media_screening import modalities_of, screen
from hgf.corpora.sound_audit import odd_speech_rates, silent_clips
from hgf.corpora.splitting import content
from hgf.data.schema import SPLITS, Split, Utterance, group_dialogues, training_labels
from hgf.data.store import file_digest

RARE_LABEL = 0.01  # Of the training utterances
NAMED_SPEAKERS = 5
BLANK = re.compile(r"[-–—_?.]+|#?n/?a|nan|null|none|nil|unknown|unlabell?ed|tbd|x+")


def audit_corpus(corpus: Corpus) -> dict[str, Any]:
    """Open the media of a corpus that has just been read, and `audit` it."""
    return audit(screen(corpus, modalities_of(corpus)))


def audit(corpus: Corpus) -> dict[str, Any]:
    """Counts for each split, and findings, for a corpus that has been screened."""
    utterances = corpus.utterances
    findings = [
        *_differing_counts(corpus),
        *corpus.findings,
        *silent_clips(corpus),
        *odd_speech_rates(corpus),
        *duplicate_ids(utterances),
        *_scarce_labels(utterances),
        *_blank_labels(utterances),
        *_single_labels(utterances),
        *_copied_dialogues(utterances),
        *_shared_speakers(utterances),
        *_shared_media(corpus),
    ]
    return {
        "splits": {split: _count(corpus, split) for split in SPLITS},
        "published": [asdict(count) for count in corpus.counts],
        "feature_widths": {modality: given.width for modality, given in corpus.features.items()},
        "findings": [asdict(finding) for finding in findings],
    }


def duplicate_ids(utterances: Sequence[Utterance]) -> Iterator[Finding]:
    for key, count in Counter(utterance.key for utterance in utterances).items():
        if count > 1:
            yield Finding("duplicate_id", key, f"{count} rows share the id {key}.")


def _count(corpus: Corpus, split: Split) -> dict[str, Any]:
    utterances = [u for u in corpus.utterances if u.split == split]
    return {
        "dialogues": len(group_dialogues(utterances)),
        "utterances": len(utterances),
        "hours": round(sum(corpus.lengths.get(u.key, 0.0) for u in utterances) / 3600, 6),
        "speakers": len({u.speaker.casefold() for u in utterances}),
        "with_text": sum(corpus.has(u, "text") for u in utterances),
        "with_audio": sum(corpus.has(u, "audio") for u in utterances),
        "with_video": sum(corpus.has(u, "visual") for u in utterances),
        "with_gender": sum(u.gender is not None for u in utterances),
        "labels": dict(sorted(Counter(u.label for u in utterances if u.label).items())),
    }


def _differing_counts(corpus: Corpus) -> Iterator[Finding]:
    for count in corpus.counts:
        if count.found != count.published:
            message = f"{count.what}: {count.found:,} found, {count.published:,} published."
            yield Finding("count_differs", None, message)


def _scarce_labels(utterances: Sequence[Utterance]) -> Iterator[Finding]:
    known = set(training_labels(utterances))
    unseen = Counter(u.label for u in utterances if u.label and u.label not in known)
    for label, count in unseen.items():
        message = f"'{label}' labels {count} dev or test rows and no train row: all will be missed."
        yield Finding("label_not_in_train", None, message)
    training = Counter(u.label for u in utterances if u.label and u.split == "train")
    for label, count in training.items():
        if count < RARE_LABEL * training.total():
            message = f"'{label}' labels only {count} of {training.total():,} train rows."
            yield Finding("rare_label", None, message)


def _blank_labels(utterances: Sequence[Utterance]) -> Iterator[Finding]:
    for label, count in Counter(u.label for u in utterances if u.label).items():
        if BLANK.fullmatch(label):
            message = f"'{label}' is a class of {count:,} rows. If it means no label, empty them."
            yield Finding("label_looks_blank", None, message)


def _single_labels(utterances: Sequence[Utterance]) -> Iterator[Finding]:
    for split in SPLITS[1:]:
        labels = {u.label for u in utterances if u.split == split and u.label}
        if len(labels) == 1 and len(training_labels(utterances)) > 1:
            message = f"Every {split} label is '{labels.pop()}': always saying so would score 1."
            yield Finding("single_label", None, message)


def _copied_dialogues(utterances: Sequence[Utterance]) -> Iterator[Finding]:
    first: dict[Hashable, Utterance] = {}
    for dialogue in sorted(group_dialogues(utterances), key=lambda d: SPLITS.index(d[0].split)):
        for mark in content(dialogue):
            known = first.setdefault(mark, dialogue[0])
            if known.split != dialogue[0].split:
                message = f"Its dialogue has the words of {known.split} dialogue {known.dialogue}."
                yield Finding("duplicate_dialogue", dialogue[0].key, message)


def _shared_speakers(utterances: Sequence[Utterance]) -> Iterator[Finding]:
    in_train = {u.speaker.casefold() for u in utterances if u.split == "train"}
    for split in SPLITS[1:]:
        names = Counter(u.speaker for u in utterances if u.split == split)
        shared = [name for name, _ in names.most_common() if name.casefold() in in_train]
        if shared:
            listed = ", ".join(shared[:NAMED_SPEAKERS])
            if len(shared) > NAMED_SPEAKERS:
                listed += ", …"
            message = f"{len(shared)} of {len(names)} {split} speakers are also in train: {listed}"
            yield Finding("shared_speakers", None, message)


def _shared_media(corpus: Corpus) -> Iterator[Finding]:
    """Recordings that are used in two splits, even as copies under other names."""
    # Only files of equal size can be copies, so only those are hashed.
    by_size: dict[int, dict[str, set[Split]]] = {}
    for utterance in corpus.utterances:
        for path in {clip.path for clip in (utterance.audio, utterance.video) if clip}:
            size = (corpus.folder / path).stat().st_size
            by_size.setdefault(size, {}).setdefault(path, set()).add(utterance.split)
    for _, files in sorted(by_size.items()):
        if len(set().union(*files.values())) < 2:
            continue
        copies: dict[str, list[str]] = {}
        for path in sorted(files):
            held = file_digest(corpus.folder / path) if len(files) > 1 else ""
            copies.setdefault(held, []).append(path)
        for paths in copies.values():
            used_in = set().union(*(files[path] for path in paths))
            splits = [split for split in SPLITS if split in used_in]
            if len(splits) > 1:
                message = f"{' = '.join(paths[:3])} is used in {' and '.join(splits)}."
                yield Finding("shared_media", None, message)
