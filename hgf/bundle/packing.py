"""Make a bundle. No test data and no training text goes in."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import StrictUndefined, Template

from hgf.bundle.bundle import CODE, MODEL, TYPICAL, Bundle
from hgf.bundle.index import CARD, INDEX, BundleIndex, write_index
from hgf.bundle.typical import fit_typical, write_typical
from hgf.compute.versions import versions
from hgf.data.store import atomic, write_text
from hgf.errors import UserError
from hgf.evaluation.scores import score
from hgf.features.choice import Chosen
from hgf.features.saved import Saved
from hgf.graphs.graphset import UNKNOWN, GraphSet
from hgf.loop.state import rank
from hgf.models.stored import StoredModel
from hgf.staleness.sources import Source, is_plugin

CARD_TEMPLATE = Path(__file__).with_name("model_card.md.jinja")


def best_seed(runs: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
    return max(runs, key=lambda run: rank(run["best"]))


def assemble(
    model: StoredModel,
    run: Mapping[str, Any],
    extractors: Mapping[str, Chosen | Saved],
    train: GraphSet,
    dev: GraphSet,
    window: int | None,
    source: Mapping[str, Any],
) -> Bundle:
    facts = {
        "labels": model.labels,
        "dims": model.dims,
        "extractors": {modality: found.facts() for modality, found in extractors.items()},
        "language": source.get("language", "en"),
        "window": window,
        "model": run["model"],
        "train": run["settings"] | {key: run[key] for key in ("seed", "epoch", "temperature")},
        "dev": _dev_scores(model, dev),
        "data": {**source, "dialogues": len(train.dialogues), "utterances": len(train.keys)},
        "versions": versions("hgf", "torch", "transformers", "opensmile", "av"),
    }
    return Bundle(BundleIndex.model_validate(facts), model, fit_typical(train, dev), extractors)


def write_bundle(bundle: Bundle, out: Path, notes: str = "") -> None:
    """`notes` are its owner's words for the model card."""
    if out.exists() and not (out / INDEX).is_file() and (out.is_file() or any(out.iterdir())):
        raise UserError(f"{out} exists, and is not a bundle. Name a new or empty folder.")
    with atomic(out) as folder:
        if bundle.folder:
            shutil.copytree(bundle.folder, folder, copy_function=shutil.copyfile)
        else:
            _write_parts(bundle, folder, notes)
        shutil.rmtree(out, ignore_errors=True)


def _write_parts(bundle: Bundle, folder: Path, notes: str) -> None:
    facts = bundle.index.model_dump(exclude={"files"})
    bundle.model.write(folder / MODEL)
    write_typical(folder / TYPICAL, bundle.typical)
    for modality, extractor in bundle.extractors.items():
        extractor.save(folder / facts["extractors"][modality]["bundled_in"])
    names = [bundle.model.name, *(known["extractor"] for known in facts["extractors"].values())]
    code = {
        file.relative_to(Path.cwd()).as_posix()
        for name in filter(is_plugin, names)
        for file in Source.of_file("A component", name, Path()).own_files().values()
    }
    for name in code:
        with atomic(folder / CODE / name) as copy:
            shutil.copyfile(name, copy)
    card = Template(CARD_TEMPLATE.read_text("utf-8"), undefined=StrictUndefined, trim_blocks=True)
    notes = re.sub(r"<!--.*?-->", "", notes, flags=re.DOTALL).strip()
    files = {path.name for path in folder.rglob("*")}
    write_text(folder / CARD, card.render(facts, own_code=sorted(code), files=files, notes=notes))
    write_index(folder, bundle.index)


def _dev_scores(model: StoredModel, dev: GraphSet) -> dict[str, float]:
    labels = dev.classes()
    known, names = labels != UNKNOWN, np.array([*model.labels, "a label that training lacks"])
    predicted = model.predict(dev.dialogues).probabilities.argmax(axis=1)
    scores = score(names[labels[known]].tolist(), names[predicted[known]].tolist())
    return scores | {"utterances": int(known.sum())}
