"""The same bytes in another folder, with other workers, and after kill -9."""

import re
import sys

from tests.workspaces import Workspace, free_port, wait_until

SAVED_BEFORE_KILL = {"audio": 20, "faces": 20, "finetune": 1, "train": 1}


def test_killed_stages_resume_to_the_same_bytes(finished, tiny_encoder, tmp_path):
    other = Workspace(tmp_path / "other", finished.site, tmp_path / "cache").init_demo(tiny_encoder)
    other.environment |= {"HGF_WORKERS": "1", "HGF_CHECKPOINT_SECONDS": "0"}
    for part, least in SAVED_BEFORE_KILL.items():
        stage = "train@0" if part == "train" else part

        def saved(part=part):
            return len(list((other.cache / part).glob("*.safetensors")))

        with other.running("dvc", "repro", stage, log=tmp_path / "log") as process:
            wait_until(lambda least=least: saved() >= least or process.poll() is not None)
        assert process.returncode == -9, (tmp_path / "log").read_text()
        kept, output = saved(), other.run("dvc", "repro", stage)
        if part in ("audio", "faces"):
            assert f"decoding {215 - kept} of 215 clips" in output
        else:
            steps = {"finetune": 72, "train": 36}[part]
            assert (
                0 < int(re.search(r"Resuming from a checkpoint, at step (\d+)", output)[1]) < steps
            )
    other.repro()
    assert other.hashes() == finished.hashes()


def test_a_failed_write_gives_a_message_and_no_result(workspace, finished):
    limited = "ulimit -f 64; exec python -m pipeline.audio"
    (workspace.folder / "outputs/audio/features.safetensors").unlink()
    output = workspace.run("sh", "-c", limited, succeeds=False)
    assert output.startswith("error: Cannot write outputs/audio/features.safetensors")
    assert not [
        *workspace.folder.glob("outputs/audio/*features*"),
        *workspace.folder.glob("outputs/audio/.*"),
    ]


def test_a_dask_cluster_gives_the_same_bytes(workspace, finished, tmp_path):
    port, dask = str(free_port()), [sys.executable, "-m", "dask"]
    address, local = f"tcp://127.0.0.1:{port}", ["--host", "127.0.0.1", "--no-dashboard"]
    http = ["--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, *local, *http, "--nworkers", "2", "--nthreads", "2"]
    with (
        workspace.running(
            *dask, "scheduler", *local, *http, "--port", port, log=tmp_path / "scheduler"
        ),
        workspace.running(*worker, log=tmp_path / "workers"),
    ):
        wait_until(lambda: (tmp_path / "workers").read_text().count("Registered to") == 2)
        workspace.environment |= {"HGF_DASK_SCHEDULER": address, "HGF_CACHE": str(tmp_path / "new")}
        for stage in ("audio", "faces"):
            assert "decoding 215 of 215" in workspace.run("python", "-m", f"pipeline.{stage}")
        assert (tmp_path / "scheduler").read_text().count("Receive client connection") >= 2
    assert workspace.hashes() == finished.hashes()
