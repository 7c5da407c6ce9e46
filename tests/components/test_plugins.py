"""A user's component gets what a built-in gets, and leaves the caller's program alone."""

import importlib
import runpy
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

import hgf
from hgf.vectors import Vectors
from hgf.workspace import paths
from hgf.workspace.create import create_workspace
from tests.encoders import DEMO
from tests.inference.conversations import FORMAT_1, TABLE

TURNS = [{"speaker": "A", "text": "I love it!"}, {"speaker": "B", "text": "Oh no, I am sorry."}]
LEXICON = """
import pickle
from hgf import Extractor

class Tally:
    def of(self, text, words):
        from plugins.helper import count  # Imported only when it is called
        return [count(text, word) for word in words]

class Lexicon(Extractor):
    class Settings(Extractor.Settings):
        more: str = ""

    def __init__(self, settings):
        self.settings = settings
        self.tally = Tally()

    def describe(self, utterance):
        words = [word for name in ("lexicon.txt", self.settings.more) for word in open(name)]
        return self.tally.of(utterance.text, words)

    def save(self, folder):
        (folder / "tally").write_bytes(pickle.dumps(self.tally))

    @classmethod
    def load(cls, folder, settings):
        loaded = cls(settings)
        loaded.tally = pickle.loads((folder / "tally").read_bytes())
        return loaded
"""
HALVED_FACES = """
from hgf.features.visual.extract import FaceFeatures

class Halved(FaceFeatures):
    class Settings(FaceFeatures.Settings):
        keep: int = 171

    def extract(self, utterances):
        vectors = super().extract(utterances)
        vectors.width = self.settings.keep
        vectors.by_key = {key: x[: self.settings.keep] for key, x in vectors.by_key.items()}
        return vectors
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("imported_first", [True, False])
def test_the_callers_own_plugins_package_outlives_a_bundles(tmp_path, monkeypatch, imported_first):
    write({"plugins/__init__.py": "WHOSE = 'mine'", "plugins/words.py": "", "plugins/more.py": ""})
    monkeypatch.syspath_prepend(tmp_path)
    try:
        first = importlib.import_module("plugins.words") if imported_first else None
        model = hgf.load(FORMAT_1.with_name("format_2") / "bundle", trust_code=True)
        before = model.predict(transcript=TABLE)
        assert importlib.import_module("plugins").WHOSE == "mine"
        for name in ("words", "more"):
            assert Path(importlib.import_module(f"plugins.{name}").__file__).parents[1] == tmp_path
        assert first in (None, sys.modules["plugins.words"])
        pd.testing.assert_frame_equal(model.predict(transcript=TABLE), before)
    finally:
        for name in ("plugins", "plugins.words", "plugins.more"):
            sys.modules.pop(name, None)


def test_a_bundle_reads_its_own_copy_of_a_data_file(tmp_path):
    helper = "def count(text, word):\n    return text.count(word.strip())"
    lexicons = {"lexicon.txt": "love\n!\n", "data/more.txt": "sorry\n?\n"}
    write({"plugins/lexicon.py": LEXICON, "plugins/helper.py": helper} | lexicons)
    corpus = hgf.read_corpus("table", DEMO, modalities=["text"])
    features = hgf.extract(
        corpus, text={"extractor": "plugins/lexicon.py", "more": "data/more.txt"}
    )
    model = hgf.train(features, model={"name": "no-context"}, train={"epochs": 1})
    expected = model.predict(transcript=TURNS)
    model.save("bundle")
    assert "`code/data/more.txt`, `code/lexicon.txt`" in Path("bundle/README.md").read_text()

    write(dict.fromkeys(lexicons, "o\ne\n"))
    shutil.rmtree("plugins")
    rows = hgf.load("bundle", trust_code=True).predict(transcript=TURNS)
    pd.testing.assert_frame_equal(rows.filter(like="p_"), expected.filter(like="p_"))
    assert Path.cwd() == tmp_path

    params = create_workspace(Path("adapted"), None, {}, Path("bundle"), trust_code=True)
    assert params["text"] == {"extractor": "plugins/lexicon.py", "more": "data/more.txt"}
    assert {name: Path("adapted", name).read_text() for name in lexicons} == lexicons


def run_visual_stages(code, monkeypatch):
    """On three dialogues of the demo, in this process."""
    write({"plugins/mine.py": code})
    table = pd.read_csv(DEMO / "utterances.csv").groupby("split").head(4)
    Path("corpus").mkdir()
    table.assign(media=f"{DEMO}/" + table["media"]).to_csv("corpus/utterances.csv", index=False)
    chosen = {"corpus.root": "corpus", "visual.extractor": "plugins/mine.py"}
    create_workspace(Path("work"), None, chosen)
    monkeypatch.chdir("work")
    monkeypatch.setattr("hgf.compute.runtime.own_process", lambda: None)
    monkeypatch.setattr("hgf.features.visual.detector.locate_model", lambda: TABLE)
    for stage in ("prepare", "faces", "visual"):
        runpy.run_path(f"pipeline/{stage}.py")
        # Any face that `visual` has must then have come from `faces`.
        if stage == "faces":
            monkeypatch.delattr("hgf.features.visual.faces.extract_faces")
    return Vectors.read(paths.features("visual"))


def test_a_plugin_that_extends_the_face_extractor_gets_crops(monkeypatch):
    vectors = run_visual_stages(HALVED_FACES, monkeypatch)
    assert (len(vectors.by_key), vectors.width) == (12, 171)


def test_a_modality_that_comes_out_empty_stops_the_run(monkeypatch):
    code = "import hgf\nclass Blind(hgf.Extractor):\n def extract(self, _): return hgf.Vectors(0)"
    with pytest.raises(SystemExit, match=r"plugins/mine\.py gave no visual feature"):
        run_visual_stages(code, monkeypatch)
