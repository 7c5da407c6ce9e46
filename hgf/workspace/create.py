"""Make a workspace: the pipeline's files, with parameters for one corpus."""

import filecmp
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hgf.components.component import texts_in
from hgf.components.settings import read_section
from hgf.corpora.corpus import Corpus
from hgf.corpora.media_screening import modalities_of
from hgf.corpora.reading import read_corpus
from hgf.corpora.settings import CorpusSettings
from hgf.errors import UserError
from hgf.workspace.files import (
    DEMO,
    IGNORED,
    TEMPLATE,
    YOURS,
    dump_yaml,
    load_yaml,
    pipeline_files,
    template_files,
)
from hgf.workspace.parameters import KINDS, PATHS, assign, each_path
from hgf.workspace.presets import CORPUS_VALUES, FULL_SIZE, PRESETS

HUB_NAMES = ("finetune.model", "audio.extractor")  # These take a hub name or a folder.


def create_workspace(
    folder: Path,
    preset: str | None,
    chosen: Mapping[str, Any],
    start: Path | None = None,
    trust_code: bool = False,
) -> dict[str, Any]:
    """Write a workspace, and return its parameters.

    Args:
        folder: Where it goes. No file there is overwritten.
        preset: One of `PRESETS`, or None.
        chosen: Values by keys like `train.lr`. Without `corpus.root`, the corpus is the demo's.
        start: A bundle to adapt, or a ready model's name.
        trust_code: Whether to take over the code that this bundle carries.
    """
    folder = folder.expanduser().resolve()
    if preset is not None and preset not in PRESETS:
        raise UserError(f"There is no preset '{preset}'. Choose from {', '.join(PRESETS)}.")
    paths = {key: each_path(chosen[key], partial(_absolute, key)) for key in PATHS if key in chosen}
    chosen = {**chosen, **paths}
    outside = set(map(Path, texts_in([paths[key] for key in paths if key != "corpus.root"])))
    values = dict(PRESETS.get(preset or "", {}))
    files = template_files(".dvc/config", "prefect.toml", "studies", *YOURS)
    utterances = []
    if "corpus.root" in chosen:
        root = Path(chosen["corpus.root"])
        if folder.is_relative_to(root):
            raise UserError(f"{folder} is inside the corpus, which DVC watches. Put it elsewhere.")
        named = {key: value for key, value in chosen.items() if key.startswith("corpus.")}
        section = {"kind": "table"} | _section("corpus", chosen)
        corpus = read_corpus(read_section({"corpus": section}, "corpus", CorpusSettings))
        utterances = corpus.utterances
        values = {"corpus.modalities": modalities_of(corpus)} | (values or FULL_SIZE) | named
        values |= CORPUS_VALUES.get(corpus.name, {})
        outside |= _media_outside(corpus, root, folder)
    else:
        files |= template_files(DEMO)
    params = load_yaml(TEMPLATE / "params.yaml")
    # Parameters are checked among the files that they name, and nothing is written unless all pass.
    with TemporaryDirectory() as draft:
        _write(Path(draft), files | _own_code(chosen))
        steps = [values, chosen]
        if start:
            from hgf.workspace.from_bundle import choose_start, start_from

            wanted = (values | chosen).get("corpus.modalities", params["corpus"]["modalities"])
            bundle = choose_start(start, utterances)
            steps.insert(1, start_from(bundle, Path(draft), wanted, trust_code))
        with chdir(draft):
            for step in steps:
                assign(params, step)
        _write(Path(draft), pipeline_files(None, outside) | {"params.yaml": dump_yaml(params)})
        _move(Path(draft), folder)
    for name, lines in IGNORED.items():
        with (folder / name).open("a") as file:
            file.write(f"\n{lines}" if file.tell() else lines)
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    return dict(params)


def _media_outside(corpus: Corpus, root: Path, workspace: Path) -> set[Path]:
    """The folders of media that DVC would not see through `corpus.root`."""
    names = set()
    for utterance in corpus.utterances:
        names |= {clip.path for clip in (utterance.audio, utterance.video) if clip}
    folders = {(corpus.folder / name).parent for name in names}
    return {
        folder
        for folder in map(Path.resolve, folders)
        if not (folder.is_relative_to(root) or workspace.is_relative_to(folder))
    }


def _absolute(key: str, name: str) -> str:
    """The path in full, since stages run in the workspace. A hub name stays as it is."""
    path = Path(name).expanduser().resolve()
    return name if key in HUB_NAMES and not path.is_dir() else path.as_posix()


def _own_code(chosen: Mapping[str, Any]) -> dict[str, bytes]:
    """The user's files that the parameters name, by their path from the current folder."""
    files = {}
    for section, kind in KINDS.items():
        component = kind.choose({section: _section(section, chosen)})
        for file in (*component.code_files(), *component.data_files):
            files[file.relative_to(Path.cwd()).as_posix()] = file.read_bytes()
    return files


def _section(name: str, chosen: Mapping[str, Any]) -> dict[str, Any]:
    prefix = f"{name}."
    return {key.removeprefix(prefix): v for key, v in chosen.items() if key.startswith(prefix)}


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _move(draft: Path, folder: Path) -> None:
    """Move the draft's files in. One of the user's that is already in place stays."""
    names = sorted(
        path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file()
    )
    present = [name for name in names if (folder / name).exists()]
    for name in sorted(present, key=lambda name: name != "params.yaml"):
        is_same = filecmp.cmp(draft / name, folder / name, shallow=False)
        if name == "params.yaml" or not (is_same or name in YOURS):
            raise UserError(f"{folder} already holds {name}. Name a new or empty folder.")
    for name in set(names) - set(present):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft / name, folder / name)
