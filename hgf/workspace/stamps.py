"""What makes a stage stale, beyond the outputs and parameters that dvc.yaml lists for it.

Each stage depends on its stamp, which holds digests of the code that it reaches and of the files
that it reads. A stamp holds no path, so it is the same in any install and any clone.
"""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hgf.components.settings import read_section
from hgf.corpora.settings import CorpusSettings
from hgf.data.store import digest
from hgf.errors import UserError
from hgf.features.choice import SHIPPED_FACE_WEIGHTS, choose, name_of, sourceless
from hgf.files.folders import walk
from hgf.models.adapting import StartSettings
from hgf.models.settings import MODELS
from hgf.staleness.fingerprints import fingerprints
from hgf.staleness.sources import Source, is_plugin
from hgf.workspace.components import KINDS, component_of

Params = Mapping[str, Any]
FOLDER = Path("outputs/stamps")
# The sections whose components each stage runs or packs
STAGES = {
    "prepare": ("corpus",),
    "audio": ("audio",),
    "faces": (),
    "visual": ("visual",),
    "finetune": ("text",),
    "text": ("text",),
    "graphs": (),
    "start": (),
    "train": ("model",),
    "evaluate": ("model",),
    "bundle": ("model",),
    "report": (),
}
BOOKKEEPING = "hgf.workspace"  # It runs around every stage, and shapes no result.
BUILT_IN_PATHS = {
    "audio": ("audio", "extractor"),
    "text": ("finetune", "model"),
    "visual": ("visual", "weights"),
}
CARD_NOTES = Path("card.md")


@dataclass
class Stamp:
    content: dict[str, Any] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)  # All that went into it


def stamp_of(stage: str, params: Params) -> Stamp:
    stamp = Stamp()
    _add_code(stamp, "stage", Source.of_file("The stage", f"pipeline/{stage}.py", Path()))
    for section in STAGES[stage]:
        name, _ = component_of(section, params)
        _add_code(stamp, "component", KINDS[section].source(name))
        _add_files(stamp, "files", _settings_files(section, name, params))
    if stage in ("start", "train", "bundle"):
        bundle = read_section(params, "start", StartSettings).bundle
        if bundle and not Path(bundle, "bundle.json").is_file():
            raise UserError(f"params.yaml: start.bundle is {bundle}, which holds no bundle.json.")
        _add_files(stamp, "start", [Path(bundle, "bundle.json")] if bundle else [])
    # dvc.yaml cannot list a key that a params.yaml may leave to its default.
    if stage == "prepare":
        stamp.content["sourceless"] = sourceless(params)
        _add_corpus(stamp, read_section(params, "corpus", CorpusSettings))
    elif stage == "faces":
        stamp.content["wanted"] = not is_plugin(name_of("visual", params))
    elif stage == "finetune":
        stamp.content["settings"] = (params.get("text") or {}) | {"extractor": name}
    elif stage == "train":
        stamp.content["settings"] = (params.get("train") or {}) | {"seeds": None}
    elif stage == "bundle":
        _add_files(stamp, "notes", [CARD_NOTES] * CARD_NOTES.exists())
    return stamp


def _add_code(stamp: Stamp, key: str, source: Source) -> None:
    stamp.content[key] = source.digest(leaving_out=BOOKKEEPING)
    stamp.files += source.reached(leaving_out=BOOKKEEPING).values()
    named = source.named_files(leaving_out=BOOKKEEPING)
    _add_files(stamp, f"{key} files", [f for f in named if not _is_output(f)])


def _is_output(file: Path) -> bool:
    return any(file.is_relative_to(Path(name).absolute()) for name in ("outputs", "reports"))


def _add_files(stamp: Stamp, key: str, paths: list[Path]) -> None:
    found = []
    for path in paths:
        inside = [folder / name for folder, names in walk(path) for name in names]
        folder, files = (path, inside) if path.is_dir() else (path.parent, [path])
        found.append(fingerprints(folder, [file.relative_to(folder).as_posix() for file in files]))
        stamp.files += files or [path]
    stamp.content[key] = digest(sorted(map(digest, found)))


def _settings_files(section: str, name: str, params: Params) -> list[Path]:
    """The files and folders that a component's settings name."""
    values: Any
    if section == "corpus":
        return []
    if is_plugin(name) and section == "model":
        own = component_of(section, params)[1]
        values = MODELS.settings_for(MODELS.find(name), name, own).model_dump(mode="json")
    elif is_plugin(name):
        values = choose(section, params)[1].model_dump(mode="json")
    else:
        owner, key = BUILT_IN_PATHS.get(section, ("", ""))
        values = (params.get(owner) or {}).get(key)
    paths = (Path(text).expanduser() for text in texts_in(values))
    return [
        path
        for path in paths
        if os.path.exists(path) and not Path.cwd().is_relative_to(path.resolve())  # noqa: PTH110
        if not str(path).endswith(SHIPPED_FACE_WEIGHTS)
    ]


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_in(part)


def _add_corpus(stamp: Stamp, settings: CorpusSettings) -> None:
    """Only its reader knows which files a corpus is made of, so the stamp holds what it reads."""
    from hgf.corpora.reading import read_corpus

    corpus = read_corpus(settings)
    clips = (clip for u in corpus.utterances for clip in (u.audio, u.video) if clip)
    wanted = {"audio", "visual"} & set(settings.modalities)
    media = fingerprints(corpus.folder, (clip.path for clip in clips if wanted))
    stamp.content["corpus"] = digest(corpus.digest(), media)
    stamp.files += [Path(settings.root), *corpus.files, *(corpus.folder / name for name in media)]
