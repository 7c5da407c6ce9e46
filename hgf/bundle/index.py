"""`bundle.json`: what a bundle is, and a hash of each file in it."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from hgf.commands import dvc
from hgf.data.schema import Modality
from hgf.data.store import digest, file_digest, read_json, require_known_version, write_json
from hgf.errors import UserError
from hgf.staleness.fingerprints import fingerprints

VERSION = 2
INDEX = "bundle.json"
CARD = "README.md"


class TrainingData(BaseModel):
    """The corpus that a model learnt from."""

    model_config = ConfigDict(extra="allow", frozen=True)

    kind: str
    name: str  # Its file or folder
    corpus: str = ""  # The public corpus that it is, if any. A mix joins its parts with +.
    dialogues: int
    utterances: int
    made_up: bool = False
    languages: list[str] = []  # Those that were found in its text
    earlier: list["TrainingData"] = []  # The data of the models that this one started from


class BundleIndex(BaseModel):
    """The facts about a trained model that its weights do not hold."""

    model_config = ConfigDict(frozen=True)

    labels: list[str]
    dims: dict[str, int]  # The width of each modality's features
    extractors: dict[Modality, dict[str, Any]]  # Each modality's extractor, and its settings
    language: str = "en"
    window: int | None  # How far the graph's edges reach
    model: dict[str, Any]  # The `model` section of params.yaml
    train: dict[str, Any]  # The `train` section, with the seed and epoch that were kept
    dev: dict[str, int | float]  # Scores
    data: TrainingData
    versions: dict[str, str]
    files: dict[str, str] = {}  # Each file's SHA-256, once the bundle has been saved

    @property
    def languages(self) -> set[str]:
        """Its own language, and all others that it or a model before it learnt from."""
        return {self.language}.union(*(data.languages for data in (self.data, *self.data.earlier)))


def write_index(folder: Path, index: BundleIndex) -> None:
    """Hash every file but the model card, which the owner of a copy may add to."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    paths = [path for path in paths if path not in (folder / CARD, folder / INDEX)]
    files = {path.relative_to(folder).as_posix(): file_digest(path) for path in paths}
    facts = index.model_dump(mode="json", exclude_unset=True)
    content = {"kind": "bundle", "version": VERSION} | facts | {"files": files}
    write_json(folder / INDEX, content | {"sha256": digest(content)})


def read_index(folder: Path) -> BundleIndex:
    """The index in today's format. A bundle with a damaged or missing file is refused."""
    if not (folder / INDEX).is_file():
        raise UserError(
            f"{folder} is not a bundle: it has no {INDEX}. `{dvc('repro')}` writes one to bundle/."
        )
    try:
        content = read_json(folder / INDEX)
        require_known_version(folder / INDEX, content["version"], VERSION)
        is_whole = content.pop("sha256") == digest(content)
        # A file outside the folder is no part of a bundle, and saving would copy it.
        is_whole &= not any(Path(n).anchor or ".." in Path(n).parts for n in content["files"])
    except (ValueError, TypeError, KeyError):
        is_whole = False
    if not is_whole:
        raise _damaged(folder, INDEX)
    for name, found in fingerprints(folder, content["files"]).items():
        if found != content["files"][name]:
            raise _damaged(folder, name)
    if content["version"] == 1:
        _migrate_format_1(content)
    return BundleIndex.model_validate(content)


def _migrate_format_1(content: dict[str, Any]) -> None:
    """Format 1 had only the built-in extractors, and left their names and folders unsaid."""
    unsaid = {
        "audio": {"extractor": "is10", "bundled_in": "audio-encoder"},
        "text": {"extractor": "transformer", "bundled_in": "text-encoder"},
        "visual": {"extractor": "densenet", "bundled_in": "."},
    }
    for modality, settings in content["extractors"].items():
        content["extractors"][modality] = unsaid[modality] | settings


def _damaged(folder: Path, name: str) -> UserError:
    state = "is damaged" if (folder / name).exists() else "is missing"
    return UserError(f"{folder / name} {state}. Copy the whole bundle again.")
