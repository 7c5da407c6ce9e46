"""Stamps, and what a stage does when its inputs change under it."""

import shutil
from pathlib import Path

import pytest

from hgf.components.settings import read_params
from hgf.data.store import read_json
from hgf.features.registry import EXTRACTORS
from hgf.features.visual.extract import SHIPPED_WEIGHTS
from hgf.workspace import paths
from hgf.workspace.create import create_workspace
from hgf.workspace.paths import PARAMS
from hgf.workspace.stage import stage, write_stamps
from hgf.workspace.stamps import STAGES
from hgf.workspace.upgrade import OLD_FACE_WEIGHTS, upgrade_workspace
from tests.recordings import tone, write_wav

TABLE = Path("../corpus/utterances.csv")


@pytest.fixture(autouse=True)
def in_workspace(tmp_path, monkeypatch):
    rows = "".join(f"{n},A,Hello,media/a.wav,{n % 2}\n" for n in range(12))
    write_wav(tmp_path / "corpus/media/a.wav", tone())
    (tmp_path / "corpus/utterances.csv").write_text(f"dialogue,speaker,text,media,label\n{rows}")
    create_workspace(tmp_path / "work", None, {"corpus.root": str(tmp_path / "corpus")})
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr("hgf.workspace.stage.STARTED", float("inf"))


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))


def stamp_content(name):
    return read_json(paths.stamp(name))


def stamps():
    write_stamps()
    return {name: stamp_content(name) for name in STAGES}


def made_stale_by(change):
    before = stamps()
    change()
    return {name for name, stamp in stamps().items() if stamp != before[name]}


def looks_on_every_run():
    return read_params(Path("dvc.yaml"))["stages"]["stamps"]["always_changed"]


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("train", (PARAMS, "lr: 3.0e-4\n  weight", "lr: 1e-4\n  weight")),
        ("train", ("pipeline/train.py", "int(sys.argv[1])", "7")),
        ("train", (PARAMS, "class_weights: none", "class_weights: balanced")),
        ("graphs", (PARAMS, "window: 10", "window: 2")),
        ("prepare", (TABLE, "3,A,Hello", "3,A,Goodbye")),
    ],
)
def test_a_stage_fails_if_its_inputs_change_under_it(name, change):
    with pytest.raises(SystemExit, match="changed while this stage ran"), stage(name):
        edit(*change)


def test_other_stages_inputs_may_change():
    with stage("train") as params:
        edit(PARAMS, "window: 10", "window: 2")
        edit(TABLE, "3,A,Hello", "3,A,Goodbye")
    assert params["graphs"]["window"] == 10


def test_a_stage_is_filed_under_what_it_read_not_under_an_older_stamp():
    before = stamps()["prepare"]
    edit(TABLE, "3,A,Hello", "3,A,Goodbye")
    with stage("prepare"):
        filed = stamp_content("prepare")
    assert before != filed == stamps()["prepare"]


@pytest.mark.parametrize("place", ["absent", "linked", "outside"])
def test_media_are_watched_wherever_they_are(place, tmp_path):
    stamps()
    assert not looks_on_every_run()
    media = shutil.move(tmp_path / "corpus/media", tmp_path / "elsewhere")
    if place == "linked":
        (tmp_path / "corpus/media").symlink_to(media)
    elif place == "outside":
        edit(TABLE, "media/", "../elsewhere/")
    clip = tmp_path / ("corpus/media/a.wav" if place == "absent" else "elsewhere/a.wav")
    stamps()
    upgrade_workspace(Path())
    assert looks_on_every_run()
    assert made_stale_by(lambda: write_wav(clip, tone(pitch=300))) == {"prepare"}


def test_a_folder_that_a_parameter_names_is_watched(tiny_encoder, tmp_path):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    edit(PARAMS, "FacebookAI/roberta-large", str(encoder))
    assert made_stale_by(lambda: edit(encoder / "config.json", "0.1", "0.2")) == {
        "finetune",
        "text",
    }
    assert looks_on_every_run()


def test_a_file_that_a_users_code_names_is_watched(hgf, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path / "work")
    hgf("new", "audio", "mine")
    Path("gains.txt").write_text("1")
    edit("plugins/mine.py", "FRAME = 512", 'GAINS = "gains.txt"\nFRAME = 512')
    edit(PARAMS, "extractor: is10", "extractor: plugins/mine.py")
    assert made_stale_by(lambda: Path("gains.txt").write_text("2")) == {"audio", "bundle"}
    assert made_stale_by(lambda: edit("plugins/mine.py", "# Samples", "# Sound")) == set()
    assert made_stale_by(lambda: edit("plugins/mine.py", "= 32", "= 16")) == {"audio"}


def test_upgrade_gives_an_earlier_params_yaml_todays_shape():
    today = read_params(PARAMS)
    edit(PARAMS, "  weights:\n", f"  weights: {OLD_FACE_WEIGHTS}\n")
    edit(PARAMS, "text:\n  extractor: transformer\n", "# My note\n")
    edit(PARAMS, "  class_weights: none\n", "")
    with pytest.raises(SystemExit, match="hgf upgrade"):
        write_stamps()
    assert upgrade_workspace(Path()) == [Path("params.yaml.old1")]
    assert read_params(PARAMS) == today
    assert "# My note" in PARAMS.read_text()
    assert upgrade_workspace(Path()) == []


def test_a_users_face_weights_are_used_whatever_their_path_ends_in():
    mine = Path("fork", OLD_FACE_WEIGHTS)
    mine.parent.mkdir(parents=True)
    mine.write_bytes(SHIPPED_WEIGHTS.read_bytes()[:-1] + b"!")
    edit(PARAMS, "  weights:\n", f"  weights: {mine}\n")
    upgrade_workspace(Path())
    choice = EXTRACTORS["visual"].choose(read_params(PARAMS))
    assert choice.cls(choice.settings).weights == mine
    assert made_stale_by(lambda: mine.write_bytes(b"Others")) == {"visual"}


def test_the_cards_notes_make_the_bundle_stale():
    assert made_stale_by(lambda: Path("card.md").write_text("Ours.")) == {"bundle"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  patience:", "  patient:", r"train\.patient is not a setting\. Did you mean patience\?"),
        ("patience: 20", "patience: long", r"train\.patience is 'long'"),
        ("[0, 1, 2, 3, 4]", "[1, 1]", "each seed once"),
        ("window: 10", "window: 10\n  window: 2", "duplicate key"),
        ("window: 10", "window: [", "not valid YAML"),
        ("\ngraphs:", "\ntrain.lr: 0.01\ngraphs:", r"'train\.lr' at the top .* under 'train:'"),
        ("  window: 10", "window: 3", r"'window' at the top .* under 'graphs:'"),
        ("\ngraphs:", "\ngraph:", "Did you mean graphs"),
        ("name: hgf-milag", "name: hgf-milg", "Did you mean hgf-milag"),
        ("name: hgf-milag", "name: plugins/none.py", r"none\.py is not a file"),
    ],
)
def test_a_mistake_is_named_before_any_work(old, new, message):
    edit(PARAMS, old, new)
    with pytest.raises(SystemExit, match=message):
        write_stamps()
