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
    train, test = sorted({*parts["train"], *dev}), sorted(set(parts["test"]))
    if shared := sorted(set(train) & set(test)):
        raise UserError(f"{path} lists dialogue {shared[0]} under both train and test.")
    keys, modalities = train + test, [modality for modality in MODALITIES if modality in parts]
    _require_aligned(path, parts, keys, modalities)
    name, names = _label_names(parts, keys)
    message = "The labels are not known to be IEMOCAP's or MELD's, so they keep their own names."
    findings = [] if names else [Finding("unknown_labels", None, message)]
    splits: dict[Any, Split] = dict.fromkeys(dev, "dev") if dev else _dev_within(train)
    for key in test:
        splits[key] = "test"
    rows = [
        (key, place, _utterance(parts, key, place, splits.get(key, "train"), names))
        for key in keys
        for place in range(len(parts["labels"][key]))
    ]
    utterances = [utterance for _, _, utterance in rows]
    features = {}
    for modality in modalities:
        vectors = (np.asarray(parts[modality][key][place], np.float32) for key, place, _ in rows)
        features[modality] = _vectors(dict(zip((u.key for u in utterances), vectors, strict=True)))
    found = len(utterances), sum(u.split == "test" for u in utterances)
    counts = list(map(Count, ("utterances", "test utterances"), found, PUBLISHED.get(name, ())))
    corpus = Corpus(path.parent, utterances, findings, counts, name, features)
    return with_every_split(replace(corpus, knows_speakers=_acted(keys)))


def _acted(keys: list[Any]) -> bool:
    return all(DIALOGUE.fullmatch(str(key)) for key in keys)


def _label_names(parts: Parts, keys: list[Any]) -> tuple[str, Sequence[str]]:
    """The corpus and its labels. The layouts with no ids hold other corpora too."""
    by_letter = all(isinstance(parts["speakers"][key][0], str) for key in keys)
    name, names = ("iemocap", tuple(SIX.values())) if by_letter else ("meld", MELD_LABELS)
    numbers = {label for key in keys for label in parts["labels"][key]}
    known = "ids" in parts or (by_letter and _acted(keys))
    return (name, names) if known and numbers <= set(range(len(names))) else ("", ())


def _require_aligned(path: Path, parts: Parts, keys: list[Any], modalities: list[Modality]) -> None:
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
        values += sum(len(row) for modality in modalities for row in parts[modality][key])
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
    speaker, label = parts["speakers"][key][place], parts["labels"][key][place]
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
    if len(shapes) != 1 or len(shape := shapes.pop()) != 1 or not shape[0]:
        raise ValueError("a modality's features are not vectors of one width")
    finite = {key: row for key, row in rows.items() if np.isfinite(row).all()}
    return Vectors(shape[0], finite, {key: ["not_finite"] for key in rows if key not in finite})
