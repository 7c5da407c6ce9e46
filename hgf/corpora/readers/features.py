"""The pickles of ready-made features that papers on IEMOCAP and MELD come with."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hgf.corpora.corpus import Corpus, Count, Finding
from hgf.corpora.limits import require_length
from hgf.corpora.pickle_layouts import Parts, name_parts
from hgf.corpora.reader import CorpusReader
from hgf.corpora.readers.iemocap import DIALOGUE, SIX, scenario, split_by_session
from hgf.corpora.splitting import with_every_split
from hgf.corpora.unpickle import load_plain_data
from hgf.data.schema import MODALITIES, Modality, Split, Utterance
from hgf.errors import UserError
from hgf.files.cells import parse_gender, parse_name
from hgf.files.text import clean_text
from hgf.vectors import Vectors

MELD_LABELS = ("neutral", "surprise", "fear", "sadness", "joy", "disgust", "anger")
MELD_DEV = range(1039, 1153)
PUBLISHED = {"iemocap": (7433, 1623), "meld": (13_708, 2610)}
MAX_VALUES = 500_000_000  # A small pickle can list one array any number of times.


class FeaturePickle(CorpusReader):
    def read(self, root: Path) -> Corpus:
        return read_features(root)


def read_features(root: Path) -> Corpus:
    """Read the pickle at `root`, or the only pickle in that folder."""
    path = _find_pickle(root)
    items = load_plain_data(path)
    try:
        return _corpus(path, name_parts(path, items))
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise UserError(
            f"{path} is not in a layout that docs/features.md lists: {error}"
        ) from error


def _find_pickle(root: Path) -> Path:
    if not root.is_dir():
        return root
    found = [path for path in root.glob("[!.]*") if path.suffix.lower() in (".pkl", ".pickle")]
    if len(found) != 1:
        raise UserError(f"{root} holds {len(found)} pickles. Name the one to read.")
    return found[0]


def _corpus(path: Path, parts: Parts) -> Corpus:
    dev = set(parts.get("dev", ()))
    train = sorted({*parts["train"], *dev})
    test = sorted(set(parts["test"]))
    shared = sorted(set(train) & set(test))
    if shared:
        raise UserError(f"{path} lists dialogue {shared[0]} under both train and test.")
    keys = train + test
    modalities = [modality for modality in MODALITIES if modality in parts]
    _require_aligned(path, parts, keys, modalities)
    name, names = _label_names(parts, keys)
    message = "The labels are not known to be IEMOCAP's or MELD's, so they keep their own names."
    findings = [] if names else [Finding("unknown_labels", None, message)]
    splits: dict[Any, Split] = dict.fromkeys(dev, "dev") if dev else _dev_within(train)
    for key in test:
        splits[key] = "test"
    utterances = []
    rows: dict[Modality, dict[str, np.ndarray]] = {modality: {} for modality in modalities}
    for key in keys:
        for place in range(len(parts["labels"][key])):
            utterance = _utterance(parts, key, place, splits.get(key, "train"), names)
            utterances.append(utterance)
            for modality in modalities:
                rows[modality][utterance.key] = np.asarray(parts[modality][key][place], np.float32)
    features = {modality: _vectors(rows[modality]) for modality in modalities}
    counts = []
    if name in PUBLISHED:
        in_all, in_test = PUBLISHED[name]
        counts = [
            Count("utterances", len(utterances), in_all),
            Count("test utterances", sum(u.split == "test" for u in utterances), in_test),
        ]
    corpus = Corpus(path.parent, utterances, findings, counts, name, features)
    return with_every_split(replace(corpus, knows_speakers=_acted(keys)))


def _acted(keys: list[Any]) -> bool:
    """Whether every dialogue has a name like IEMOCAP's."""
    return all(DIALOGUE.fullmatch(str(key)) for key in keys)


def _label_names(parts: Parts, keys: list[Any]) -> tuple[str, Sequence[str]]:
    """The corpus's name and its labels' names. Both are empty if it is not IEMOCAP or MELD."""
    by_letter = all(isinstance(parts["speakers"][key][0], str) for key in keys)
    name = "iemocap" if by_letter else "meld"
    names = tuple(SIX.values()) if by_letter else MELD_LABELS
    numbers = set().union(*(parts["labels"][key] for key in keys))
    # Other corpora come in the layouts that have no ids.
    known = "ids" in parts or (by_letter and _acted(keys))
    if known and numbers <= set(range(len(names))):
        return name, names
    return "", ()


def _require_aligned(path: Path, parts: Parts, keys: list[Any], modalities: list[Modality]) -> None:
    """Refuse a pickle whose parts disagree on a dialogue's length, or that is too large."""
    values = 0
    for key in keys:
        lengths = {
            name: len(parts[name].get(key, ()))
            for name in ("ids", "speakers", "labels", "sentences", "genders", *modalities)
            if name in parts
        }
        if len(set(lengths.values())) > 1 or not lengths["labels"]:
            told = ", ".join(f"{length} {name}" for name, length in lengths.items())
            raise UserError(f"{path}: dialogue {key} has {told}. It needs one of each a turn.")
        require_length(path, str(key), lengths["labels"])
        for modality in modalities:
            values += sum(len(row) for row in parts[modality][key])
        if values > MAX_VALUES:
            raise UserError(f"{path} is past the limit of {MAX_VALUES:,} feature values.")


def _dev_within(train: list[Any]) -> dict[Any, Split]:
    """MELD's dev set is inside train. IEMOCAP has none, and gets the raw reader's."""
    if _acted(train):
        absent = {1, 2, 3, 4, 5} - {int(key[4]) for key in train}
        return split_by_session(train, max(absent)) if absent else {}
    dev = [key for key in train if str(key).isdecimal() and int(key) in MELD_DEV]
    return dict.fromkeys(dev, "dev") if len(dev) < len(train) else {}


def _utterance(parts: Parts, key: Any, place: int, split: Split, names: Sequence[str]) -> Utterance:
    turn = {name: parts[name][key][place] for name in ("ids", "genders") if name in parts}
    speaker = parts["speakers"][key][place]
    label = parts["labels"][key][place]
    dialogue = parse_name(str(key))
    acted = DIALOGUE.fullmatch(dialogue)
    letters = (given for given in (turn.get("genders"), speaker) if isinstance(given, str))
    # Speakers are told apart only within a dialogue, or within an IEMOCAP session.
    cast = dialogue[:5] if acted else f"{dialogue}:"
    return Utterance(
        split=split,
        dialogue=dialogue,
        id=parse_name(str(turn.get("ids", place))),
        speaker=f"{cast}{np.argmax(speaker) if np.ndim(speaker) else speaker}",
        text=clean_text(str(parts["sentences"][key][place])),
        label=names[int(label)] if names else str(label),
        gender=parse_gender(next(letters, "")),
        group=scenario(dialogue) if acted else "",
    )


def _vectors(rows: Mapping[str, np.ndarray]) -> Vectors:
    shapes = {row.shape for row in rows.values()}
    shape = shapes.pop() if len(shapes) == 1 else ()
    if len(shape) != 1 or not shape[0]:
        raise ValueError("a modality's features are not vectors of one width")
    finite = {key: row for key, row in rows.items() if np.isfinite(row).all()}
    return Vectors(shape[0], finite, {key: ["not_finite"] for key in rows if key not in finite})
