"""The feature pickles that came with DialogueRNN, MMGCN and SDT, for IEMOCAP and MELD.

Each is one tuple: dicts keyed by dialogue, then the keys of train and of test.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hgf.corpora.corpus import Corpus, Count, Finding
from hgf.corpora.iemocap import DIALOGUE, SIX, scenario, split_by_session
from hgf.corpora.limits import require_length
from hgf.corpora.reader import CorpusReader
from hgf.corpora.splitting import hold_out
from hgf.corpora.unpickle import load_plain_data
from hgf.data.schema import MODALITIES, Modality, Split, Utterance
from hgf.errors import UserError
from hgf.files.cells import parse_gender
from hgf.files.text import clean_text
from hgf.vectors import Vectors

# SDT stores RoBERTa's last four layers and trains on the first of them.
MMGCN = "ids speakers labels text audio visual sentences train test"
SDT = "ids speakers labels text - - - audio visual sentences train test"
LAYOUTS = {9: MMGCN, 10: f"{MMGCN} -", 12: SDT, 13: f"{SDT} -"}
DIALOGUE_RNN_MELD = "ids speakers labels text audio sentences train test -"
MELD_LABELS = ("neutral", "surprise", "fear", "sadness", "joy", "disgust", "anger")
MELD_DEV = range(1039, 1153)
PUBLISHED = {"iemocap": (7433, 1623), "meld": (13_708, 2610)}
MAX_VALUES = 500_000_000  # A small pickle can list one array any number of times.
Parts = Mapping[str, Any]


class FeaturePickle(CorpusReader):
    def read(self, root: Path) -> Corpus:
        return read_features(root)


def read_features(root: Path) -> Corpus:
    path = _find_pickle(root)
    parts = _name_parts(path, load_plain_data(path))
    try:
        return _corpus(path, parts)
    except (ValueError, TypeError, IndexError, AttributeError, OverflowError) as error:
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


def _name_parts(path: Path, items: Any) -> Parts:
    if not isinstance(items, tuple | list) or len(items) not in LAYOUTS:
        raise UserError(
            f"{path} does not hold a tuple of 9, 10, 12 or 13 items, as feature pickles do. "
            "docs/features.md lists the layouts."
        )
    without_visual = len(items) == 9 and not isinstance(items[6], dict)
    layout = DIALOGUE_RNN_MELD if without_visual else LAYOUTS[len(items)]
    return dict(zip(layout.split(), items, strict=True))


def _corpus(path: Path, parts: Parts) -> Corpus:
    train, test = (sorted(set(parts[split])) for split in ("train", "test"))
    if shared := sorted(set(train) & set(test)):
        raise UserError(f"{path} lists dialogue {shared[0]} under both train and test.")
    modalities = [modality for modality in MODALITIES if modality in parts]
    _require_aligned(path, parts, train + test, modalities)
    by_letter = all(isinstance(parts["speakers"][key][0], str) for key in train + test)
    names: Sequence[str] = list(SIX.values()) if by_letter else MELD_LABELS
    numbers = {label for key in train + test for label in parts["labels"][key]}
    findings = []
    if not numbers <= set(range(len(names))):
        message = "The labels are not those of IEMOCAP or MELD, so they keep their own names."
        findings.append(Finding("unknown_labels", None, message))
        names = ()
    splits = _stated_dev(train)
    for key in test:
        splits[key] = "test"
    rows = [
        (key, place, _utterance(parts, key, place, splits.get(key, "train"), names))
        for key in train + test
        for place in range(len(parts["labels"][key]))
    ]
    utterances = [utterance for _, _, utterance in rows]
    if "dev" not in splits.values():
        utterances = hold_out(utterances, ["dev"])
        findings.append(
            Finding("split_chosen", None, "There is no dev set, so train gives a tenth.")
        )
    features = {}
    for modality in modalities:
        vectors = (np.asarray(parts[modality][key][place], np.float32) for key, place, _ in rows)
        features[modality] = _vectors(dict(zip((u.key for u in utterances), vectors, strict=True)))
    name = "" if not names else "iemocap" if by_letter else "meld"
    found = len(utterances), sum(u.split == "test" for u in utterances)
    counts = list(map(Count, ("utterances", "test utterances"), found, PUBLISHED.get(name, ())))
    return Corpus(path.parent, utterances, findings, counts, name, features)


def _require_aligned(path: Path, parts: Parts, keys: list[Any], modalities: list[Modality]) -> None:
    values = 0
    for key in keys:
        lengths = {
            name: len(parts[name].get(key, ()))
            for name in ("ids", "speakers", "labels", "sentences", *modalities)
        }
        if len(set(lengths.values())) > 1 or not lengths["ids"]:
            told = ", ".join(f"{length} {name}" for name, length in lengths.items())
            raise UserError(f"{path}: dialogue {key} has {told}. It needs one of each a turn.")
        require_length(path, str(key), lengths["ids"])
        values += sum(len(row) for modality in modalities for row in parts[modality][key])
        if values > MAX_VALUES:
            raise UserError(f"{path} is past the limit of {MAX_VALUES:,} feature values.")


def _stated_dev(train: list[Any]) -> dict[Any, Split]:
    """MELD's dev set is inside train. IEMOCAP has none, and gets the raw reader's."""
    if all(DIALOGUE.fullmatch(str(key)) for key in train):
        absent = {1, 2, 3, 4, 5} - {int(key[4]) for key in train}
        return split_by_session(train, max(absent)) if absent else {}
    dev = [key for key in train if str(key).isdecimal() and int(key) in MELD_DEV]
    return dict.fromkeys(dev, "dev") if len(dev) < len(train) else {}


def _utterance(parts: Parts, key: Any, place: int, split: Split, names: Sequence[str]) -> Utterance:
    speaker, label, dialogue = parts["speakers"][key][place], parts["labels"][key][place], str(key)
    by_letter, acted = isinstance(speaker, str), DIALOGUE.fullmatch(dialogue)
    # Speakers are told apart only within a dialogue, or within an IEMOCAP session.
    cast = dialogue[:5] if acted else f"{dialogue}:"
    return Utterance(
        split=split,
        dialogue=dialogue,
        id=str(parts["ids"][key][place]),
        speaker=f"{cast}{np.argmax(speaker) if np.ndim(speaker) else speaker}",
        text=clean_text(str(parts["sentences"][key][place])),
        label=names[int(label)] if names else str(label),
        gender=parse_gender(speaker) if by_letter else None,
        group=scenario(dialogue) if acted else "",
    )


def _vectors(rows: Mapping[str, np.ndarray]) -> Vectors:
    shapes = {row.shape for row in rows.values()}
    if len(shapes) != 1 or len(shape := shapes.pop()) != 1 or not shape[0]:
        raise ValueError("a modality's features are not vectors of one width")
    finite = {key: row for key, row in rows.items() if np.isfinite(row).all()}
    return Vectors(shape[0], finite, {key: ["not_finite"] for key in rows if key not in finite})
