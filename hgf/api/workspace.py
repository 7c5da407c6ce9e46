"""`hgf.open_features`: the features that a workspace has made already."""

import hashlib
from pathlib import Path

from hgf.api.features import Features
from hgf.components.settings import read_params
from hgf.data.schema import MODALITIES
from hgf.data.store import read_json
from hgf.errors import UserError
from hgf.features.fitted import FittedExtractor
from hgf.vectors import Vectors
from hgf.workspace import paths
from hgf.workspace.prepared import with_media, with_test_labels

STAGES = ("audio", "visual", "finetune", "text")


def open_features(workspace: str | Path = ".") -> Features:
    """The features of a workspace in which `dvc repro graphs` has run, as `hgf.extract` gives them.

    Its extractors stay in its outputs/, so save a model before the workspace runs again.
    """
    root = Path(workspace).expanduser().absolute()
    _require_extracted(root)
    vectors: dict[str, Vectors] = {}
    extractors: dict[str, FittedExtractor] = {}
    for modality in MODALITIES:
        found = Vectors.read(root / paths.features(modality))
        if found.by_key:
            vectors[modality] = found
        if extractor := FittedExtractor.read(modality, root / paths.extractor(modality), root):
            extractors[modality] = extractor
    rows = with_media(with_test_labels(root), root)
    return Features(rows, vectors, extractors, read_json(root / paths.SOURCE))


def _require_extracted(root: Path) -> None:
    """Features from another version of the corpus would be paired with the wrong rows."""
    if not (root / paths.PIPELINE).is_file():
        raise UserError(f"{root} is not a workspace. Name a folder that `hgf init` made.")
    lock = root / "dvc.lock"
    stages = read_params(lock).get("stages", {}) if lock.is_file() else {}
    for stage in STAGES:
        inputs = stages.get(stage, {}).get("deps", [])
        is_done = inputs and (root / paths.OUTPUTS / stage).is_dir()
        if not (is_done and all(_is_unchanged(root, one) for one in inputs)):
            raise UserError(
                f"The features of {root} are missing or out of date. Run `dvc repro graphs` there."
            )


def _is_unchanged(root: Path, dependency: dict[str, str]) -> bool:
    """Whether an input that `prepare` wrote is still the one that dvc.lock recorded."""
    path = root / dependency["path"]
    if path.parent != root / paths.MANIFEST.parent:
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "md5").hexdigest() == dependency["md5"]
