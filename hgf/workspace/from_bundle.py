"""`hgf init --from`: a workspace that adapts a model."""

import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from hgf.bundle.bundle import CODE, locate_bundles
from hgf.bundle.index import read_index
from hgf.conversation.language import languages_in
from hgf.data.schema import Utterance
from hgf.errors import UserError
from hgf.workspace.parameters import KINDS

START = "start"  # The workspace's own copy of the bundle, which outlives an upgrade or a move


def choose_start(name: Path, utterances: Sequence[Utterance]) -> Path:
    """The bundle that `name` stands for. `ready` goes by the corpus's languages."""
    first, *others = locate_bundles(name)
    if others and not read_index(first).languages.issuperset(languages_in(utterances)):
        return others[0].absolute()
    return first.absolute()


def start_from(
    bundle: Path, workspace: Path, modalities: Collection[str], trust_code: bool
) -> dict[str, Any]:
    """Copy the bundle in, and give the parameters for its model and the wanted extractors."""
    index = read_index(bundle)
    if not index.extractors:
        raise UserError(f"{bundle} was trained on a feature pickle, so it cannot be adapted.")
    code = bundle / CODE
    values = {"start.bundle": START, "graphs.window": index.window}
    for section, facts in [("model", index.model), *index.extractors.items()]:
        kind = KINDS[section]
        component = kind.recall(facts, code if trust_code else None)
        for file in (*component.code_files(), *component.data_files):
            copy = workspace / file.relative_to(code)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        if section == "model" or section in modalities:
            folder = Path(START, facts.get("bundled_in", "")).as_posix()
            values[kind.key] = component.name
            values |= component.cls.parameters_to_adapt(section, facts, folder)
    shutil.copytree(bundle, workspace / START, copy_function=shutil.copyfile)
    return values
