"""Workspaces, driven through the commands that users type."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from ruamel.yaml import YAML

from hgf.data.store import file_digest
from hgf.runner.workers import kill_tree

ROOT = Path(__file__).parents[1]
TABLE = "examples/demo/corpus/utterances.csv"


def install_wheel(folder):
    """Build the wheel and unpack it, so that workspaces run on what users install."""
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--quiet", "--target", folder]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, ROOT], check=True)
    return folder


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Workspace:
    def __init__(self, folder, site, cache):
        self.folder, self.site, self.cache = folder, site, cache
        folder.mkdir(exist_ok=True)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PREFECT_", "MAKE"))}
        self.environment = inherited | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(site),
            "HGF_CACHE": str(cache),
            "HGF_WORKERS": "2",
            "HGF_DEVICE": "cpu",
            "OMP_NUM_THREADS": "1",
            "HF_HUB_OFFLINE": "1",
            "COLUMNS": "400",
        }
        self.environment.pop("PYTHONDONTWRITEBYTECODE", None)  # It would hide stale __pycache__.

    def init_demo(self, encoder):
        """The demo, made quick, with one clip absent."""
        settings = [
            f"finetune.model={encoder}",
            "train.seeds=0,1",
            "train.epochs=6",
            "faces.fps=0.5",
        ]
        self.run("hgf", "init", ".", *(f"--set={setting}" for setting in settings))
        self.edit(TABLE, "media/bakery.mp4,0.0", "gone.mp4,0.0")
        return self

    def run(self, *command, succeeds=True):
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    @contextmanager
    def running(self, *command, log):
        """The command runs in the background, and all of it is killed at the end."""
        with log.open("w") as output:
            process = subprocess.Popen(
                command, cwd=self.folder, env=self.environment, stdout=output, stderr=output
            )
        try:
            yield process
        finally:
            if process.poll() is None:
                kill_tree(process.pid)
            process.wait()

    def read(self, name):
        return (self.folder / name).read_text()

    def edit(self, name, old, new):
        assert old in self.read(name)
        (self.folder / name).write_text(self.read(name).replace(old, new))

    def set(self, key, value):
        yaml, (section, name) = YAML(), key.split(".")
        params = yaml.load(self.folder / "params.yaml")
        params[section][name] = value
        yaml.dump(params, self.folder / "params.yaml")

    def repro(self, *targets):
        return stages_run(self.run("dvc", "repro", *targets))

    def stale(self):
        return set(json.loads(self.run("dvc", "status", "--json")))

    def hashes(self):
        files = [f for n in ("outputs", "reports", "bundle") for f in self.folder.glob(f"{n}/**/*")]
        return {str(f.relative_to(self.folder)): file_digest(f) for f in files if f.is_file()}


def stages_run(output):
    return [line.split("'")[1] for line in output.splitlines() if "Running stage '" in line]
