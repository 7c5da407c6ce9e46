"""Make a workspace: the pipeline's files, with parameters for one corpus."""

import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hgf.components.settings import read_section
from hgf.components.sources import Source, is_plugin
from hgf.corpora.readers import read_corpus
from hgf.corpora.screening import modalities_of
from hgf.corpora.settings import CorpusSettings
from hgf.errors import UserError
from hgf.workspace.components import KINDS, component_of
from hgf.workspace.files import (
    DEMO,
    GIT_IGNORED,
    TEMPLATE,
    YOURS,
    dump_yaml,
    load_yaml,
    pipeline_files,
    template_files,
)
from hgf.workspace.parameters import PATHS, assign
from hgf.workspace.presets import CORPUS_VALUES, FULL_SIZE, PRESETS

MODELS = ("finetune.model", "audio.extractor")


def create_workspace(folder: Path, preset: str | None, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Write the workspace and return its parameters. Without `corpus.root`, it is the demo's."""
    folder = folder.expanduser().resolve()
    if preset is not None and preset not in PRESETS:
        raise UserError(f"There is no preset '{preset}'. Choose from {', '.join(PRESETS)}.")
    paths = _absolute_paths(chosen)
    values = dict(PRESETS.get(preset or "", {}))
    files = template_files(".dvc/config", ".dvcignore", "prefect.toml", "studies", *YOURS)
    if "corpus.root" in paths:
        kind, root = chosen.get("corpus.kind", "table"), Path(paths["corpus.root"])
        if folder.is_relative_to(root):
            raise UserError(f"{folder} is inside the corpus, which DVC watches. Put it elsewhere.")
        section = {
            key[7:]: value
            for key, value in (values | dict(chosen)).items()
            if key.startswith("corpus.")
        }
        section |= {"kind": kind, "root": str(root)}
        corpus = read_corpus(read_section({"corpus": section}, "corpus", CorpusSettings))
        values |= PRESETS.get(preset or "", FULL_SIZE) | CORPUS_VALUES.get(corpus.name, {})
        values.setdefault("corpus.modalities", modalities_of(corpus))
    else:
        files |= template_files(DEMO)
    params = load_yaml(TEMPLATE / "params.yaml")
    assign(params, values | dict(chosen) | paths)
    files |= _own_code(params, folder) | pipeline_files() | {"params.yaml": dump_yaml(params)}

    files = {n: text for n, text in files.items() if n not in YOURS or not (folder / n).exists()}
    if taken := [name for name in files if (folder / name).exists()]:
        raise UserError(f"{folder} already holds {taken[-1]}. Name a new or empty folder.")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for name, lines in GIT_IGNORED.items():
        with (folder / name).open("a") as file:
            file.write(f"\n{lines}" if file.tell() else lines)
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    return dict(params)


def _absolute_paths(chosen: Mapping[str, Any]) -> dict[str, str]:
    """Stages run in the workspace, and DVC does not expand `~`."""
    paths = {key: Path(str(chosen[key])).expanduser().resolve() for key in PATHS if key in chosen}
    if "visual.weights" in paths and not paths["visual.weights"].is_file():
        raise UserError(f"visual.weights: {paths['visual.weights']} is not a file.")
    hub_names = [key for key in MODELS if key in paths and not paths[key].is_dir()]
    return {key: path.as_posix() for key, path in paths.items() if key not in hub_names}


def _own_code(params: Mapping[str, Any], folder: Path) -> dict[str, bytes]:
    """The user's files that the parameters name, where the workspace does not hold them yet."""
    names = (component_of(section, params)[0] for section in KINDS)
    sources = (Source.of_file("A component", name, Path()) for name in names if is_plugin(name))
    return {
        file.relative_to(Path.cwd()).as_posix(): file.read_bytes()
        for source in sources
        for file in source.own_files().values()
        if folder != Path.cwd()
    }
