"""Run the stages of one folder or of many, side by side, each on a worker that is free."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from graphlib import TopologicalSorter
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from hgf.compute.progress import note
from hgf.errors import UserError
from hgf.files.text import printable
from hgf.runner.stage_graph import Graph, Stage, stage_graph
from hgf.runner.workers import FINISHED, Worker, local_workers

Log = Callable[[str], None]
# Takes a folder's title, a stage's name, its work and the futures before it, and gives a future
Submit = Callable[[str, str, Callable[[Log], None], list[Any]], Any]
EXTRACTING = ("audio", "faces", "visual")  # Each uses every core, and all share the clips' cache.
ENCODING = ("finetune", "text")  # Each may need all of a device's memory.
HEAVY = (*ENCODING, "train")
LINES_OF_MESSAGE = 12
# DVC's bookkeeping, and its advice on git, are noise in a run's log.
CHATTER = (
    "> python -m pipeline.",
    "Data and pipelines are up to date",
    "To track the changes",
    "git add",
    "To enable auto staging",
    "dvc config",
    "Use `dvc push`",
    "Updating lock file",
    "Generating lock file",
)


class StageRunner:
    """Hands stages to workers. Leaving its `with` block ends all that still runs.

    Args:
        submit: Starts a stage's work and gives a future, as Prefect's tasks do. By default each
            stage gets a thread, and logs to the terminal.
        remote: Workers on other hosts. If there are any, they take the heavy stages.
    """

    def __init__(self, submit: Submit | None = None, remote: Sequence[Worker] = ()) -> None:
        self._submit = submit or self._in_thread
        self._local, devices = local_workers()
        self._remote = list(remote)
        self._devices = len(remote) or devices
        self._threads = ThreadPoolExecutor(len(self._local) + len(remote))
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> "StageRunner":
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            for worker in (*self._local, *self._remote):
                worker.stop()
        self._threads.shutdown()

    def warm_up(self, workspace: Path) -> None:
        """Have this host's workers load their libraries, while the caller does something else."""
        for worker in self._local:
            worker.start(workspace, "")

    def run(
        self, folders: Mapping[Path, str], until: str = "", forgiving: bool = False
    ) -> dict[Path, UserError]:
        """Bring the stages of some workspaces up to date.

        Args:
            folders: Each workspace, with the title that its lines of output carry.
            until: A kind of stage at which to stop, such as `train`. By default, all run.
            forgiving: If true, a failure ends only its own folder's stages, and is returned.
                Otherwise it is raised.
        """
        graph: Graph = {}
        for folder in folders:
            graph |= stage_graph(folder, until)
        rank = {stage: place for place, stage in enumerate(graph)}
        order = TopologicalSorter(graph)
        order.prepare()
        ready: set[Stage] = set()
        running: dict[Stage, Worker] = {}
        futures: dict[Stage, Any] = {}
        failures: dict[Path, UserError] = {}
        finished: SimpleQueue[Stage] = SimpleQueue()
        while True:
            ready.update(order.get_ready())
            ready = {stage for stage in ready if stage.folder not in failures}
            # Stages in one folder share DVC's lock, so those of idle folders go first.
            busy = {stage.folder for stage in running}
            waiting = sorted(ready, key=lambda stage: (stage.folder in busy, rank[stage]))
            chosen = self._choose(waiting, running)
            if chosen:
                stage, worker = chosen
                running[stage] = worker
                ready.remove(stage)
                title = folders[stage.folder]
                before = [futures[earlier] for earlier in graph[stage]]
                work = partial(self.run_stage, stage, worker, title)
                futures[stage] = self._submit(title, stage.name, work, before)
                futures[stage].add_done_callback(lambda _, stage=stage: finished.put(stage))
                continue
            if not running:
                return failures
            stage = finished.get()
            del running[stage]
            try:
                futures[stage].result()
                order.done(stage)
            except UserError as error:
                if not forgiving:
                    raise
                failures[stage.folder] = error

    def run_stage(self, stage: Stage, worker: Worker, title: str, log: Log) -> None:
        """Run `stage` on `worker`, and pass its output to `log`. `title` names it in an error."""
        with self._lock:
            if self._closed:
                raise UserError(f"The run ended before {stage.name} began.")
            worker.start(stage.folder, stage.name)
        last: deque[str] = deque(maxlen=LINES_OF_MESSAGE)
        while True:
            line = worker.read_line().strip()
            if line.startswith(FINISHED):
                break
            if line and not line.startswith(CHATTER):
                last.append(line)
                log(line)
        if line == f"{FINISHED}0":
            return
        if self._closed:
            raise UserError(f"Stage {stage.name} was stopped with its run. It resumes in the next.")
        start = next((n for n, line in enumerate(last) if line.startswith("error: ")), 0)
        message = "\n".join(list(last)[start:]) or "Its process was killed."
        name = f"{stage.name} of {title}" if title else stage.name
        raise UserError(f"Stage {name} failed: {message}")

    def _choose(
        self, waiting: Sequence[Stage], running: Mapping[Stage, Worker]
    ) -> tuple[Stage, Worker] | None:
        """The first waiting stage that can start now, with a free worker for it."""
        taken = {self._queue_of(stage) for stage in running}
        for stage in waiting:
            able = self._remote if self._remote and stage.kind in HEAVY else self._local
            free = [worker for worker in able if worker not in running.values()]
            if free and self._queue_of(stage) not in taken:
                return stage, free[0]
        return None

    def _queue_of(self, stage: Stage) -> Hashable:
        """Stages of one queue take turns, so that they neither compete nor do the same twice."""
        if stage.kind in EXTRACTING or (stage.kind in ENCODING and self._devices == 1):
            return stage.kind
        return stage.work if stage.kind in HEAVY else stage

    def _in_thread(self, title: str, _: str, work: Callable[[Log], None], __: list[Any]) -> Any:
        def log(line: str) -> None:
            if "skipping" not in line:
                note(printable(f"{title} | {line}"))

        return self._threads.submit(work, log)
