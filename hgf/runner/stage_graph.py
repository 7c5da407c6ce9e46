"""DVC's graph of stages."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from hgf.data.store import digest, file_digest
from hgf.errors import UserError


@dataclass(frozen=True)
class Stage:
    """One DVC stage in one workspace.

    Args:
        folder: The workspace.
        name: The name that `dvc repro` takes, such as `train@0`.
        settings: The values of the parameters that it reads, as text.
        inputs: The files and folders that it reads.
    """

    folder: Path
    name: str
    settings: str = field(default="", compare=False)
    inputs: tuple[Path, ...] = field(default=(), compare=False)

    @property
    def kind(self) -> str:
        """Its name, without its seed."""
        return self.name.partition("@")[0]

    @cached_property
    def work(self) -> str:
        """A key that is equal for stages that would do the same. Its inputs must be made first."""
        files = [file_digest(path) for path in self.inputs if path.is_file()]
        return digest(self.name, self.settings, files)


Graph = dict[Stage, list[Stage]]


def stage_graph(folder: Path, until: str = "") -> Graph:
    """Each stage of the workspace `folder`, with the stages that it waits for.

    `until` names a kind of stage, such as `train`, and keeps only those and what they need.
    """
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    try:
        with Repo(str(folder)) as repo:
            edges = repo.index.graph
            ours = {stage: _described(stage, folder) for stage in edges}
    except DvcException as error:
        raise UserError(f"DVC cannot read the pipeline in {folder}: {error}") from error
    graph: Graph = {}
    for stage in edges:
        graph[ours[stage]] = [] if stage.frozen else [ours[earlier] for earlier in edges[stage]]
    if not until:
        return graph
    waiting = [stage for stage in graph if stage.kind == until]
    needed = set()
    while waiting:
        stage = waiting.pop()
        needed.add(stage)
        waiting += set(graph[stage]) - needed
    return {stage: earlier for stage, earlier in graph.items() if stage in needed}


def _described(stage: Any, folder: Path) -> Stage:
    """One of DVC's stages as a `Stage`."""
    # DVC's own `addressing` is relative to this process's folder, which may be another.
    file = os.path.relpath(stage.path, folder)
    name = getattr(stage, "name", None)
    if not name:  # A `.dvc` file has none.
        address = file
    elif file == "dvc.yaml":
        address = name
    else:
        address = f"{file}:{name}"
    settings = [dep.read_params() for dep in stage.params if dep.params]
    inputs = tuple(Path(dep.fs_path) for dep in stage.deps if dep not in stage.params)
    return Stage(folder, address, repr(settings), inputs)
