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
        """The same for stages that would do the same. Ask only once its inputs are made."""
        files = [file_digest(path) for path in self.inputs if path.is_file()]
        return digest(self.name, self.settings, files)


Graph = dict[Stage, list[Stage]]


def stage_graph(folder: Path, until: str = "") -> Graph:
    """Each stage, with those that it waits for. `until` keeps only what that kind needs."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    try:
        with Repo(str(folder)) as repo:
            edges = repo.index.graph
            ours = {stage: _described(stage, folder) for stage in edges}
    except DvcException as error:
        raise UserError(f"DVC cannot read the pipeline in {folder}: {error}") from error
    graph = {ours[s]: [ours[earlier] for earlier in edges[s] if not s.frozen] for s in edges}
    waiting, needed = [stage for stage in graph if until in ("", stage.kind)], set()
    while waiting:
        needed.add(stage := waiting.pop())
        waiting += set(graph[stage]) - needed
    return {stage: earlier for stage, earlier in graph.items() if stage in needed}


def _described(stage: Any, folder: Path) -> Stage:
    """DVC's own `addressing` is relative to this process's folder, which may be another."""
    file = os.path.relpath(stage.path, folder)
    name = getattr(stage, "name", None)  # A `.dvc` file has none.
    address = name if name and file == "dvc.yaml" else f"{file}:{name}" if name else file
    settings = [dep.read_params() for dep in stage.params if dep.params]
    inputs = tuple(Path(dep.fs_path) for dep in stage.deps if dep not in stage.params)
    return Stage(folder, address, repr(settings), inputs)
