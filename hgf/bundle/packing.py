"""Make a bundle. No test data and no training text goes in."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from jinja2 import StrictUndefined, Template

from hgf.bundle.bundle import CODE, LEARNT, MODEL, TYPICAL, Bundle
from hgf.bundle.index import CARD, INDEX, BundleIndex, write_index
from hgf.bundle.learnt import Learnt, read_learnt, write_learnt
from hgf.bundle.typical import fit_typical, write_typical
from hgf.components.kind import Choice
from hgf.components.settings import read_section
from hgf.compute.progress import note
from hgf.compute.versions import versions
from hgf.data.store import atomic, read_json, write_text
from hgf.errors import UserError
from hgf.evaluation.scores import score
from hgf.features.fitted import FittedExtractor
from hgf.graphs.graphset import UNKNOWN, GraphSet
from hgf.graphs.settings import GraphSettings
from hgf.loop.state import rank
from hgf.models.adapting import StartSettings
from hgf.models.stored import StoredModel

CARD_TEMPLATE = Path(__file__).with_name("model_card.md.jinja")
AFTER_NOTES = "\n## Data and scores\n"  # The heading above which the owner's notes stand


def best_seed(runs: Sequence[Mapping[str, Any]]) -> Mapping[str, Any]:
    """The summary of the run that did best on dev."""
    return max(runs, key=lambda run: rank(run["best"]))


def assemble(
    model: StoredModel,
    run: Mapping[str, Any],
    extractors: Mapping[str, FittedExtractor],
    train: GraphSet,
    dev: GraphSet,
    params: Mapping[str, Any],
    source: Mapping[str, Any],
    learnt: Learnt,
) -> Bundle:
    """A bundle in memory.

    Args:
        model: The trained model.
        run: The summary of its training.
        extractors: Those that made its features.
        train: The graphs that it learnt from.
        dev: The graphs that its epoch was chosen on.
        params: The parameters, of which `graphs` and `start` are read.
        source: Where the corpus came from, as `source_of` gives it.
        learnt: The digests of its rows.
    """
    data = {**source, "dialogues": len(train.dialogues), "utterances": len(train.keys)}
    trainings = [learnt] if learnt.digests else []  # Rows with no words or media leave no record.
    start = read_section(params, "start", StartSettings)
    if start.bundle:
        inherited = start.index()["data"]  # The terms of that data carry over.
        data["earlier"] = [*inherited.pop("earlier", []), inherited]
        if LEARNT in start.index()["files"]:
            trainings += read_learnt(start.file(LEARNT))
    outcome = {
        key: run[key] for key in ("seed", "epoch", "temperature", "kept_labels") if key in run
    }
    facts = {
        "labels": model.labels,
        "dims": model.dims,
        "extractors": {modality: found.facts for modality, found in extractors.items()},
        "language": source.get("language", "en"),
        "window": read_section(params, "graphs", GraphSettings).window,
        "model": run["model"],
        "train": run["settings"] | outcome,
        "dev": _dev_scores(model, dev),
        "data": data,
        "versions": versions("hgf", "torch", "transformers", "opensmile", "av"),
    }
    index = BundleIndex.model_validate(facts)
    return Bundle(index, model, fit_typical(train, dev), extractors, trainings)


def write_bundle(bundle: Bundle, out: Path, notes: str = "") -> None:
    """Write the bundle into `out`, with `notes` as its owner's words in the model card.

    A bundle that is already there is replaced, and any other files beside it stay.
    """
    if out.exists() and not (out / INDEX).is_file() and (out.is_file() or any(out.iterdir())):
        raise UserError(f"{out} exists, and is not a bundle. Name a new or empty folder.")
    out = out.resolve()
    if (out / INDEX).is_file():
        with TemporaryDirectory(".partial", ".", out) as draft:
            _write(bundle, Path(draft), notes)
            _replace_bundle(out, Path(draft))
    else:
        with atomic(out) as folder:
            _write(bundle, folder, notes)
            if out.exists():
                out.rmdir()


def _write(bundle: Bundle, folder: Path, notes: str) -> None:
    if bundle.folder:
        for name in (*bundle.index.files, INDEX):
            _copy(bundle.folder / name, folder / name)
        card = (bundle.folder / CARD).read_text("utf-8") if (bundle.folder / CARD).exists() else ""
    else:
        card = _write_parts(bundle, folder)
    notes = re.sub(r"<!--.*?-->", "", notes, flags=re.DOTALL).strip()
    if notes and f"\n{notes}\n" not in card:
        above, heading, below = card.partition(AFTER_NOTES)
        card = f"{above}\n{notes}\n{heading}{below}"
    write_text(folder / CARD, card)


def _write_parts(bundle: Bundle, folder: Path) -> str:
    """Write a model that has just been trained, and give its card."""
    bundle.model.write(folder / MODEL)
    write_typical(folder / TYPICAL, bundle.typical)
    write_learnt(folder / LEARNT, bundle.learnt)
    code = _carry(bundle.model.choice, bundle.model.choice.code_files(), folder)
    data = _carry(bundle.model.choice, bundle.model.choice.data_files, folder)
    for extractor in bundle.extractors.values():
        extractor.copy_to(folder / extractor.facts["bundled_in"])
        code |= _carry(extractor.choice, extractor.choice.code_files(), folder)
        if extractor.needs_source:  # Any other's files hold the corpus's own features.
            data |= _carry(extractor.choice, extractor.choice.data_files, folder)
    if data:
        note(f"The bundle holds a copy of what your code names: {', '.join(sorted(data))}.")
    write_index(folder, bundle.index)
    card = Template(CARD_TEMPLATE.read_text("utf-8"), undefined=StrictUndefined, trim_blocks=True)
    return card.render(
        bundle.index.model_dump(exclude={"files"}),
        own_code=sorted(code),
        own_data=sorted(data),
        files={path.name for path in folder.rglob("*")},
    )


def _carry(component: Choice, files: Sequence[Path], folder: Path) -> set[str]:
    """Copy a component's files into the bundle, and give their paths from its root."""
    names = set()
    for file in files:
        assert component.root
        name = file.relative_to(component.root).as_posix()
        _copy(file, folder / CODE / name)
        names.add(name)
    return names


def _copy(file: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, copy)


def _replace_bundle(out: Path, draft: Path) -> None:
    """Put the draft's files in place of those that the index in `out` lists, and of no others."""
    try:
        listed = {*read_json(out / INDEX)["files"], CARD, INDEX}
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{out / INDEX} is damaged. Name a new or empty folder.") from error
    present = {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()}
    new = [*read_json(draft / INDEX)["files"], CARD, INDEX]  # The index moves last.
    for name in new:
        if name in present and name not in listed:
            raise UserError(f"{out / name} would be overwritten. Move it, or name another folder.")
    for name in (present & listed).difference(new):
        (out / name).unlink()
        with suppress(OSError):  # Only folders that are now empty go.
            os.removedirs((out / name).parent)
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(out / name)


def _dev_scores(model: StoredModel, dev: GraphSet) -> dict[str, float]:
    labels = dev.classes()
    known = labels != UNKNOWN
    names = np.array([*model.labels, "a label that training lacks"])
    predicted = model.predict(dev.dialogues).probabilities.argmax(axis=1)
    scores = score(names[labels[known]].tolist(), names[predicted[known]].tolist())
    return scores | {"utterances": int(known.sum())}
