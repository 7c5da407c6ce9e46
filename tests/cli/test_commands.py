import json
import subprocess
import sys

import pytest

from hgf.components.settings import read_params
from hgf.compute.cache import entry_path
from hgf.data.store import atomic
from tests.encoders import DEMO
from tests.recordings import tone, write_wav


def test_audit(hgf):
    result = json.loads(hgf("audit", "table", DEMO, "--json"))
    assert result["splits"]["test"]["with_video"] == 42
    assert {finding["kind"] for finding in result["findings"]} == {"shared_speakers"}
    assert "2 of 2 test speakers are also in train" in hgf("audit", "table", DEMO)


def test_init_takes_the_corpus_modalities(hgf, tmp_path):
    write_wav(tmp_path / "clips/a.wav", tone())
    write_wav(tmp_path / "b.wav", tone())
    (tmp_path / "t.csv").write_text("dialogue,speaker,media\n1,A,clips/a.wav\n1,B,b.wav\n")
    hgf("init", "work", "--corpus", "table", "--root", "t.csv", "--set", "train.seeds=3,4")
    params = read_params(tmp_path / "work/params.yaml")
    assert params["corpus"]["root"] == str(tmp_path / "t.csv")
    assert params["corpus"]["modalities"] == ["audio"]
    assert (params["train"]["seeds"], params["finetune"]["frozen_layers"]) == ([3, 4], 0)


def test_init_keeps_what_is_there(hgf, tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    assert "already holds params.yaml" in hgf("init", ".")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("init w --set train.epoch=3", "Did you mean train.epochs?"),
        ("init w --set train.lr=-1", "train.lr is -1"),
        ("init w --set corpus.modalities=video", "one or more of audio, text, visual"),
        ("init w --preset fast", "no preset 'fast'"),
        ("init w --corpus meld", "go together"),
        ("init w --corpus meld --root nowhere", "does not exist"),
        ("init w --corpus table --root .", "inside the corpus"),
        ("audit meld .", "no MELD table"),
        ("audit other .", "Choose from table, meld"),
        ("export meld . --labels four", "'emotion' or 'sentiment'"),
        ("audit meld . --test-session 2", "not a setting of meld"),
        ("audit iemocap .", "no Session"),
        ("audit features .", "holds 0 pickles"),
        ("predict --model . --transcript a.srt", "is not a bundle"),
        ("predict --model . -o a.docx", "Add --format"),
        ("new net mine", "Choose from corpus, model"),
        ("new model ../mine", "cannot name a file"),
        ("faces score .", "no fer2013.csv"),
        ("faces train . --schedule 3x8", "EPOCHSxPIXELS"),
    ],
)
def test_a_mistake_ends_in_a_message_and_writes_nothing(hgf, tmp_path, command, message):
    assert message in hgf(*command.split())
    assert not list(tmp_path.iterdir())


def test_help_audit_and_init_import_no_torch():
    program = "import hgf.cli.main, hgf.corpora.audit, hgf.workspace.create; hgf.cli.main.main()"
    command = [sys.executable, "-X", "importtime", "-c", program, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "predict" in done.stdout
    assert imported & {"typer", "torch"} == {"typer"}


def test_clearing_the_cache_spares_other_files(hgf, tmp_path, monkeypatch):
    monkeypatch.setenv("HGF_CACHE", str(tmp_path))
    mine = write_wav(tmp_path / "audio/interview.wav", tone())
    (tmp_path / "audio" / f"{'a' * 64}.safetensors").write_bytes(bytes(2000))
    assert "2.0 kB  in all" in hgf("cache")
    assert "0 bytes  in all" in hgf("cache", "--clear")
    assert list(mine.parent.iterdir()) == [mine]


def test_clearing_the_cache_spares_a_write_in_progress(hgf):
    entry = entry_path("train", "a" * 64)
    with atomic(entry) as partial:
        partial.write_text("weights")
        hgf("cache", "--clear")
    assert entry.read_text() == "weights"
