"""Which stages run side by side."""

import pytest

from hgf.errors import UserError
from hgf.runner import scheduler as module
from hgf.runner import workers
from hgf.runner.scheduler import StageRunner
from hgf.runner.stage_graph import Stage


def rounds(monkeypatch, graphs, devices=1, failing=None):
    """Stages end only when no more can start. Gives those that ran together, and the failures."""
    found, waiting = [], []

    class Future:
        def __init__(self, title, stage, *_):
            self.name = f"{title} {stage}"

        def add_done_callback(self, callback):
            waiting.append((self, callback))

        def result(self):
            if self.name == failing:
                raise UserError("It failed.")

    class Queue(list):
        put = list.append

        def get(self):
            if not self:
                found.append({future.name for future, _ in waiting})
                while waiting:
                    future, callback = waiting.pop(0)
                    callback(future)
            return self.pop(0)

    local = [workers.LocalWorker({}) for _ in range(3)]
    monkeypatch.setattr(module, "local_workers", lambda: (local, devices))
    monkeypatch.setattr(module, "stage_graph", lambda folder, until: graphs[folder])
    monkeypatch.setattr(module, "SimpleQueue", Queue)
    with StageRunner(Future) as runner:
        return found, runner.run({name: name for name in graphs}, forgiving=True)


def tuning(**settings):
    return {name: {Stage(name, "finetune", value): []} for name, value in settings.items()}


@pytest.mark.parametrize(
    ("devices", "together"),
    [
        (1, [{"a finetune"}, {"b finetune"}, {"c finetune"}]),
        (3, [{"a finetune", "c finetune"}, {"b finetune"}]),
    ],
)
def test_tunings_share_no_device_and_equal_ones_take_turns(monkeypatch, devices, together):
    assert rounds(monkeypatch, tuning(a="seed 0", b="seed 0", c="seed 1"), devices)[0] == together


def test_seeds_and_variants_run_side_by_side_and_a_failure_ends_only_its_own(monkeypatch):
    graphs = {}
    for name in "ab":
        seeds = [Stage(name, f"train@{n}", name) for n in range(2)]
        graphs[name] = {seed: [] for seed in seeds} | {Stage(name, "evaluate"): seeds}
    found, failures = rounds(monkeypatch, graphs, failing="a train@1")
    assert found == [{"a train@0", "a train@1", "b train@0"}, {"b train@1"}, {"b evaluate"}]
    assert list(failures) == ["a"]


def test_each_gpu_gets_a_worker(monkeypatch):
    monkeypatch.delenv("HGF_STAGES_AT_ONCE", raising=False)
    monkeypatch.setattr(workers, "_count_gpus", lambda: 3)
    found, devices = workers.local_workers()
    assert [worker.variables["HGF_DEVICE"] for worker in found] == ["cuda:0", "cuda:1", "cuda:2"]
    assert devices == 3
