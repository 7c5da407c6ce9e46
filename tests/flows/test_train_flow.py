"""`make serve` and `prefect deployment run`, against a real server."""

import contextlib
import csv
import json
import re
import time
import urllib.error
import urllib.request

import psutil
import pytest

from hgf.data.store import file_digest
from tests.workspaces import TABLE, Workspace, free_port, stages_run, wait_until

pytestmark = pytest.mark.xdist_group("one server")
RUN = ("prefect", "deployment", "run", "train-flow/local")
STAGES = 14


class Served(Workspace):
    port = free_port()

    def ask(self, route, body=None, **headers):
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}/api/{route}",
            data=None if body is None else json.dumps(body).encode(),
            headers={"Content-Type": "application/json", **headers},
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def start_flow(self, *options, succeeds=True):
        return re.search(r"UUID: (\S+)", self.run(*RUN, *options, succeeds=succeeds))[1]

    def watch_flow(self, *options, succeeds=True):
        return self.start_flow("--watch", "--watch-interval=1", *options, succeeds=succeeds)

    def state(self, run):
        return self.ask(f"flow_runs/{run}")["state"]

    def log(self, run):
        pages = [
            self.ask("logs/filter", {"logs": {"flow_run_id": {"any_": [run]}}, "offset": offset})
            for offset in (0, 200)
        ]
        return "\n".join(entry["message"] for page in pages for entry in page)


@pytest.fixture(scope="module")
def served(finished, tiny_encoder, tmp_path_factory):
    served = Served(tmp_path_factory.mktemp("served"), finished.site, finished.cache)
    served.init_demo(tiny_encoder).edit("prefect.toml", "4200", str(served.port))
    log = tmp_path_factory.mktemp("log") / "serve"
    with served.running("make", "serve", log=log) as process:
        wait_until(lambda: "Runs are shown" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        wait_until(lambda: len(served.ask("deployments/filter", {})) == 2)
        served.process = process
        served.first_run = served.watch_flow()
        yield served


def test_a_run_does_every_stage_once_and_matches_dvc_repro(served, finished):
    assert (served.hashes(), served.stale()) == (finished.hashes(), set())
    tasks = served.ask("task_runs/filter", {"flow_runs": {"id": {"any_": [served.first_run]}}})
    assert len(tasks) == len(stages_run(served.log(served.first_run))) == STAGES
    by_name = {task["name"]: task for task in tasks}
    assert by_name["faces"]["start_time"] < by_name["audio"]["end_time"]
    assert by_name["audio"]["start_time"] < by_name["faces"]["end_time"]
    artifacts = {
        artifact["key"]: artifact["data"] for artifact in served.ask("artifacts/filter", {})
    }
    score = json.loads(served.read("reports/metrics.json"))["test"]["weighted_f1"]
    assert f"| test | {score:.4f} |" in artifacts["scores"]
    assert "| True label | anger | joy |" in artifacts["confusion-matrix"]


def test_a_second_run_does_no_work(served):
    log = served.log(served.watch_flow())
    assert (stages_run(log), log.count("didn't change, skipping")) == ([], STAGES)


def test_overrides_use_the_cache_and_leave_the_workspace_alone(served, finished):
    before = served.read("params.yaml"), served.read("dvc.lock")
    run = served.watch_flow("--param", "overrides=train.epochs=1 train.seeds=5")
    assert sorted(stages_run(served.log(run))) == [
        *("bundle", "evaluate", "report", "stamps", "train@5")
    ]
    [curves] = served.folder.glob("runs/*/reports/curves.csv")
    assert [line[:4] for line in curves.read_text().splitlines()] == ["seed", "5,1,"]
    assert (served.read("params.yaml"), served.read("dvc.lock")) == before
    assert (served.hashes(), served.stale()) == (finished.hashes(), set())


def test_the_experiments_flow_runs_a_study(served):
    (served.folder / "mine.yaml").write_text("variants: {Ours: {}}")
    command = "prefect", "deployment", "run", "experiments-flow/local", "--watch"
    output = served.run(*command, "--watch-interval=1", "--param", "studies=mine.yaml")
    assert stages_run(served.log(re.search(r"UUID: (\S+)", output)[1])) == ["stamps"]
    [table] = [a["data"] for a in served.ask("artifacts/filter", {}) if a["key"] == "studies"]
    score = json.loads(served.read("reports/metrics.json"))["test"]["weighted_f1"]
    assert f"| {score:.4f} |" in table


def test_a_work_pool_trains_a_studys_seed_as_this_host_does(served, tmp_path):
    (served.folder / "pooled.yaml").write_text("variants: {Ours: {train.patience: 19}}")
    worker = "prefect", "worker", "start", "--type", "process", "--pool", "spare"
    with served.running("env", "PREFECT_WORKER_QUERY_SECONDS=1", *worker, log=tmp_path / "log"):
        wait_until(
            lambda: [p for p in served.ask("work_pools/filter", {}) if p["status"] == "READY"]
        )
        study = "hgf", "study", "pooled.yaml", "--set", "train.seeds=0"
        assert "'train@0' goes to the work pool" in served.run("env", "HGF_WORK_POOL=spare", *study)
    [row] = csv.DictReader(served.read("reports/studies/pooled.csv").lstrip("\ufeff").splitlines())
    model = "outputs/train/seed-0/model.safetensors"
    assert served.hashes()[model] == file_digest(served.folder / row["run"] / model)


def test_a_failed_stage_fails_the_flow_with_its_message(served):
    (served.folder / "bad.csv").write_text(served.read(TABLE).replace(",train,", ",[/x],"))
    run = served.watch_flow("--param", "overrides=corpus.root=bad.csv", succeeds=False)
    state = served.state(run)
    assert state["type"] == "FAILED"
    assert "Stage stamps failed: error: bad.csv, row 2: split is" in state["message"]


def test_cancelling_ends_the_stage(served):
    def training():
        if "train@0" not in stages_run(served.log(run)):
            time.sleep(0.5)
            return None
        found = psutil.Process(served.process.pid).children(recursive=True)
        for process in found:
            with contextlib.suppress(psutil.Error):
                if "hgf.runner.stage_process" in process.parent().cmdline():
                    return [process, process.parent()]
        return None

    run = served.start_flow(
        "--param", "overrides=train.epochs=99999 train.patience=null train.seeds=0"
    )
    processes = wait_until(training, seconds=120)
    served.run("prefect", "flow-run", "cancel", run)
    wait_until(lambda: served.state(run)["type"] == "CANCELLED", seconds=90)
    wait_until(lambda: not any(p.is_running() and p.status() != "zombie" for p in processes), 20)


def test_a_second_workspace_cannot_take_the_deployment(served, workspace):
    workspace.edit("prefect.toml", "4200", str(served.port))
    assert "Another workspace serves" in workspace.run("make", "serve", succeeds=False)


@pytest.mark.parametrize("headers", [{"Origin": "http://page.invalid"}, {"Host": "page.invalid"}])
def test_a_foreign_page_can_neither_read_nor_post(served, headers):
    for route, body in [("admin/settings", None), ("flows/", {"name": "foreign"})]:
        with pytest.raises(urllib.error.HTTPError, match="403"):
            served.ask(route, body, **headers)
    assert "foreign" not in [flow["name"] for flow in served.ask("flows/filter", {})]
    assert served.ask("flows/filter", {}, Origin=f"http://127.0.0.1:{served.port}")


def test_the_server_sends_no_usage_reports(served):
    assert served.ask("admin/settings")["server"]["analytics_enabled"] is False
