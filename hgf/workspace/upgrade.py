"""Fit a workspace to the installed hgf."""

import difflib
from contextlib import suppress
from itertools import count
from pathlib import Path

from hgf.components.settings import read_params
from hgf.corpora.reading import MADE_UP
from hgf.data.store import atomic, read_json
from hgf.errors import UserError
from hgf.workspace.files import DEMO, TEMPLATE, YOURS, load_yaml, pipeline_files, template_files

CARD = "bundle/README.md"


def upgrade_workspace(folder: Path) -> list[Path]:
    """Rewrite hgf's files that differ, and return where their old versions are kept.

    params.yaml, and all in dvc.yaml that is not hgf's, stay as they are.
    """
    if not (folder / "dvc.yaml").is_file() or not (folder / "params.yaml").is_file():
        raise UserError(
            f"{folder.absolute()} is not a workspace: it lacks dvc.yaml or params.yaml."
        )
    if folder.resolve() == TEMPLATE.resolve():
        return []
    read_params(folder / "dvc.yaml")  # For its message, if the file is not YAML
    files = {
        name: text for name, text in template_files(*YOURS).items() if not (folder / name).exists()
    }
    if "card.md" in files:
        files["card.md"] += _words_added_to_card(folder).encode()
    if (folder / DEMO).is_dir():
        files |= template_files(f"{DEMO}/{MADE_UP}")
    files |= pipeline_files(load_yaml(folder / "dvc.yaml"))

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


def _words_added_to_card(folder: Path) -> str:
    """A workspace with no card.md was told to edit the card itself, which a rerun replaces."""
    if not (folder / CARD).is_file():
        return ""
    edited, made = (folder / CARD).read_text("utf-8").splitlines(keepends=True), []
    with suppress(OSError, KeyError, StopIteration):  # Without DVC's copy, all of it is kept.
        bundle = read_params(folder / "dvc.lock")["stages"]["bundle"]["outs"][0]
        listing = read_json(_cached(folder, bundle["md5"]))
        md5 = next(entry["md5"] for entry in listing if entry["relpath"] == "README.md")
        made = _cached(folder, md5).read_text("utf-8").splitlines(keepends=True)
    changes = difflib.SequenceMatcher(None, made, edited, autojunk=False).get_opcodes()
    return "".join("".join(edited[a:b]) for change, _, _, a, b in changes if change != "equal")


def _cached(folder: Path, md5: str) -> Path:
    return folder / ".dvc/cache/files/md5" / md5[:2] / md5[2:]
