"""What each item of a feature pickle is. docs/features.md says where each layout comes from."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from hgf.corpora.unpickle import Sample
from hgf.data.schema import SPLITS
from hgf.errors import UserError

# A layout names each item of the pickle's tuple, with "-" for one that is not used.
# Of RoBERTa's last four layers, SDT trains on the first, and so do we.
LAYERS = "text - - -"
LAYOUTS = {
    "DialogueRNN and MMGCN": "ids speakers labels text audio visual sentences train test",
    "DialogueRNN, MELD": "ids speakers labels text audio sentences train test -",
    "MMGCN, MELD": "ids speakers labels text audio visual sentences train test -",
    "HGF-MiLaG": "ids speakers labels text audio visual sentences genders train test",
    "SDT": f"ids speakers labels {LAYERS} audio visual sentences train test",
    "SDT, MELD": f"ids speakers labels {LAYERS} audio visual sentences train test -",
    "GraphSmile, MELD": f"ids speakers labels - {LAYERS} audio visual sentences train test -",
    "COSMIC": f"speakers labels {LAYERS} sentences train test dev",
    "COSMIC, MELD": f"speakers labels - {LAYERS} sentences train test dev",
}
# A Sample's attributes. COGMEN trains on the embeddings that it adds, not on `text`.
ATTRIBUTES = {
    "speaker": "speakers", "label": "labels", "sentence": "sentences", "gender": "genders",
    "audio": "audio", "visual": "visual", "text": "text", "sbert_sentence_embeddings": "text",
}  # fmt: skip
Parts = Mapping[str, Any]  # A split's part lists its dialogues; any other is keyed by dialogue.


def name_parts(path: Path, items: Any) -> Parts:
    """Name the `items` of the pickle at `path`, by the first layout that fits them."""
    if isinstance(items, dict) and {"train", "test"} <= items.keys():
        return _of_samples(items)
    for layout in LAYOUTS.values():
        names = layout.split()
        if isinstance(items, tuple | list) and len(items) == len(names):
            parts = {name: item for name, item in zip(names, items, strict=True) if name != "-"}
            if _fits(parts):
                return parts
    raise UserError(
        f"{path} does not hold a tuple or dict in the layout of a known feature pickle. "
        "docs/features.md lists them."
    )


def _fits(parts: Parts) -> bool:
    """Layouts of one length differ in where the dicts are, and in where the labels are."""
    for name, item in parts.items():
        should_be_dict = name not in SPLITS
        if isinstance(item, dict) != should_be_dict:
            return False
    return all(np.ndim(labels[0]) == 0 for labels in parts["labels"].values() if len(labels))


def _of_samples(items: Mapping[str, Any]) -> Parts:
    """The parts of a pickle that holds a list of `Sample` objects for each split."""
    parts: dict[str, Any] = {}
    for split in SPLITS:
        if split not in items:
            continue
        if not all(isinstance(sample, Sample) for sample in items[split]):
            raise ValueError(f"{split} is not a list of Sample objects")
        samples = [sample.attributes for sample in items[split]]
        parts[split] = [sample["vid"] for sample in samples]
        for sample in samples:
            for attribute, name in ATTRIBUTES.items():
                if sample.get(attribute) is not None:
                    parts.setdefault(name, {})[sample["vid"]] = sample[attribute]
    return parts
