"""`hgf init --from`: a workspace that adapts a model."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from hgf.bundle.bundle import CODE, locate_bundle
from hgf.bundle.index import read_index
from hgf.errors import UserError
from hgf.staleness.sources import is_plugin
from hgf.workspace.components import KINDS

START = "start"  # The workspace's own copy of the bundle, which outlives an upgrade or a move


def start_from(
    bundle: Path, workspace: Path, modalities: Collection[str], trust_code: bool
) -> dict[str, Any]:
    """Copy the bundle in, and give the parameters for its extractors and its model.

    The extractors stay as they are, so training begins at exactly the bundle's answers.
    """
    index = read_index(bundle := locate_bundle(bundle))
    if not (extractors := index.extractors):
        raise UserError(f"{bundle} was trained on a feature pickle, so it cannot be adapted.")
    names = {"model": index.model["name"]} | {m: e["extractor"] for m, e in extractors.items()}
    for section, name in names.items():
        if is_plugin(name):
            source = KINDS[section].source(name, bundle / CODE if trust_code else None)
            for file in source.own_files().values():
                (copy := workspace / file.relative_to(bundle / CODE)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copyfile(file, copy)
    shutil.copytree(bundle, workspace / START, copy_function=shutil.copyfile)
    own = KINDS["model"].find(names["model"], workspace).Settings.model_fields
    values = {"start.bundle": START, "graphs.window": index.window, "model.name": names["model"]}
    values |= {f"model.{key}": value for key, value in index.model.items() if key in own}
    for modality in extractors.keys() & modalities:
        values |= _extractor_values(modality, extractors[modality])
    return values


def _extractor_values(modality: str, known: dict[str, Any]) -> dict[str, Any]:
    folder = f"{START}/{known['bundled_in']}"
    if is_plugin(known["extractor"]):
        own = known.keys() - {"bundled_in", "sourceless"}
        return {f"{modality}.{key}": known[key] for key in sorted(own)}
    if modality == "audio":
        return {"audio.extractor": "is10" if known["extractor"].lower() == "is10" else folder}
    if modality == "visual":
        return {"visual.weights": f"{START}/face-network.safetensors", "faces.fps": known["fps"]}
    kept = {key: known[key] for key in ("context", "max_tokens", "lora_rank") if key in known}
    settings = kept | {"model": folder, "epochs": 0, "frozen_layers": 0}
    return {f"finetune.{key}": value for key, value in settings.items()}
