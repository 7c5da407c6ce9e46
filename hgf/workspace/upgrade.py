"""Fit a workspace to the installed hgf."""

import difflib
import filecmp
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from hgf.components.settings import read_params
from hgf.corpora.reading import MADE_UP
from hgf.data.store import atomic, read_json
from hgf.errors import UserError
from hgf.features.visual.extract import SHIPPED_WEIGHTS
from hgf.workspace.files import (
    DEMO,
    TEMPLATE,
    YOURS,
    dump_yaml,
    load_yaml,
    pipeline_files,
    template_files,
)

CARD = "bundle/README.md"
# Until 0.3.0, any path that ended like this meant the face weights that come with hgf.
OLD_FACE_WEIGHTS = "hgf/features/visual/weights/densenet-ferplus.safetensors"
# dvc.yaml lists these keys, which an earlier params.yaml could leave to these defaults.
NOW_LISTED: dict[str, dict[str, Any]] = {
    "text": {"extractor": "transformer"},
    "train": {"class_weights": "none", "share_correction": 1},
}


def upgrade_workspace(folder: Path) -> list[Path]:
    """Rewrite hgf's files that differ, and return where their old versions are kept.

    Every parameter keeps its meaning, and all in dvc.yaml that is not hgf's stays.
    """
    if not (folder / "dvc.yaml").is_file() or not (folder / "params.yaml").is_file():
        raise UserError(
            f"{folder.absolute()} is not a workspace: it lacks dvc.yaml or params.yaml."
        )
    if folder.resolve() == TEMPLATE.resolve():
        return []
    for name in ("dvc.yaml", "params.yaml"):
        read_params(folder / name)  # For its message, if the file is not YAML
    files = {
        name: text for name, text in template_files(*YOURS).items() if not (folder / name).exists()
    }
    if "card.md" in files:
        files["card.md"] += _words_added_to_card(folder).encode()
    if (folder / DEMO).is_dir():
        files |= template_files(f"{DEMO}/{MADE_UP}")
    files |= pipeline_files(load_yaml(folder / "dvc.yaml"))
    params = load_yaml(folder / "params.yaml")
    before = dump_yaml(params)
    _migrate(params, folder)
    if dump_yaml(params) != before:
        files["params.yaml"] = dump_yaml(params)

    kept = []
    for name, content in files.items():
        path = folder / name
        if path.exists() and path.read_bytes() == content:
            continue
        if path.exists():
            backups = (path.with_name(f"{path.name}.old{number}") for number in count(1))
            kept.append(path.rename(next(backup for backup in backups if not backup.exists())))
        with atomic(path) as partial:
            partial.write_bytes(content)
    return kept


def _migrate(params: dict[str, Any], folder: Path) -> None:
    """Bring an earlier params.yaml into today's shape."""
    for section, defaults in NOW_LISTED.items():
        params[section] = params.get(section) or {}
        for key, value in defaults.items():
            params[section].setdefault(key, value)
    named = str((params.get("visual") or {}).get("weights"))
    if named.endswith(OLD_FACE_WEIGHTS):
        weights = folder / named
        if not weights.is_file() or filecmp.cmp(weights, SHIPPED_WEIGHTS, shallow=False):
            params["visual"]["weights"] = None


def _words_added_to_card(folder: Path) -> str:
    """The lines that the user added to the bundle's card, before there was a card.md."""
    if not (folder / CARD).is_file():
        return ""
    edited = (folder / CARD).read_text("utf-8").splitlines(keepends=True)
    made = []
    with suppress(OSError, KeyError, StopIteration):  # Without DVC's copy, all of it is kept.
        bundle = read_params(folder / "dvc.lock")["stages"]["bundle"]["outs"][0]
        listing = read_json(_cached(folder, bundle["md5"]))
        md5 = next(entry["md5"] for entry in listing if entry["relpath"] == "README.md")
        made = _cached(folder, md5).read_text("utf-8").splitlines(keepends=True)
    changes = difflib.SequenceMatcher(None, made, edited, autojunk=False).get_opcodes()
    return "".join("".join(edited[a:b]) for change, _, _, a, b in changes if change != "equal")


def _cached(folder: Path, md5: str) -> Path:
    return folder / ".dvc/cache/files/md5" / md5[:2] / md5[2:]
