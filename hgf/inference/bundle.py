"""A bundle: one folder with all that prediction needs, and a hash of each file in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hgf.components.sources import is_plugin
from hgf.compute.fingerprints import fingerprints
from hgf.data.store import digest, file_digest, read_json, require_known_version, write_json
from hgf.errors import UserError
from hgf.features.choice import EXTRACTORS, Chosen, name_of
from hgf.features.saved import Saved
from hgf.inference.typical import Typical, read_typical
from hgf.models.stored import StoredModel

VERSION = 2
READY = Path(__file__).with_name("ready")
INDEX, CARD, CODE = "bundle.json", "README.md", "code"
MODEL, TYPICAL = "model.safetensors", "typical-features.safetensors"


@dataclass(frozen=True)
class Bundle:
    facts: dict[str, Any]
    model: StoredModel
    typical: dict[str, Typical]
    extractors: Mapping[str, Chosen | Saved]
    code: Path | None = Path()  # Where the paths of the user's own components start
    folder: Path | None = None  # Where it was read from


def seal(folder: Path, facts: dict[str, Any]) -> None:
    """Write the index. The model card is left out of it, so that a copy's owner may add to it."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path != folder / CARD)
    files = {path.relative_to(folder).as_posix(): file_digest(path) for path in paths}
    content = {"kind": "bundle", "version": VERSION} | facts | {"files": files}
    write_json(folder / INDEX, content | {"sha256": digest(content)})


def locate_bundle(name: Path | str | None) -> Path:
    """No name means the ready model, as does `ready` where no bundle has that name."""
    if name is None or (str(name) == READY.name and not Path(name, INDEX).exists()):
        return READY
    return Path(name).expanduser()


def open_bundle(folder: Path, trust_code: bool = False, code: Path | None = None) -> Bundle:
    """`code` is a trusted folder whose files stand in for those that the bundle carries."""
    facts, folder = read_index(folder), folder.absolute()
    code = folder / CODE if trust_code else code
    extractors = {}
    for modality, known in facts["extractors"].items():
        if is_plugin(known["extractor"]):  # Refused now, not when a recording first needs it
            EXTRACTORS[modality].source(known["extractor"], code)
        extractors[modality] = Saved(modality, known, folder / known["bundled_in"], code)
    model = StoredModel.read(folder / MODEL, code)
    return Bundle(facts, model, read_typical(folder / TYPICAL), extractors, code, folder)


def read_index(folder: Path) -> dict[str, Any]:
    """The bundle's facts in today's format, once every file is found whole."""
    if not (folder / INDEX).is_file():
        raise UserError(
            f"{folder} is not a bundle: it has no {INDEX}. `dvc repro` writes one to bundle/."
        )
    try:
        content = read_json(folder / INDEX)
        require_known_version(folder / INDEX, content["version"], VERSION)
        is_whole = content.pop("sha256") == digest(content)
    except (ValueError, TypeError, KeyError):
        is_whole = False
    if not is_whole:
        raise _damaged(folder, INDEX)
    for name, found in fingerprints(folder, content["files"]).items():
        if found != content["files"][name]:
            raise _damaged(folder, name)
    return _from_format_1(content) if content["version"] == 1 else dict(content)


def _from_format_1(facts: dict[str, Any]) -> dict[str, Any]:
    """It had only the built-in extractors, and said neither their names nor their folders."""
    for modality, known in facts["extractors"].items():
        name, folder = name_of(modality, facts["extractors"]), f"{modality}-encoder"
        known |= {"extractor": name, "bundled_in": "." if modality == "visual" else folder}
    return facts


def _damaged(folder: Path, name: str) -> UserError:
    state = "is damaged" if (folder / name).exists() else "is missing"
    return UserError(f"{folder / name} {state}. Copy the whole bundle again.")
