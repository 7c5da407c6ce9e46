from collections import Counter
from pathlib import Path

import pytest

from hgf.corpora.corpus import ANYWHERE
from hgf.corpora.reading import read_corpus
from hgf.corpora.settings import CorpusSettings
from hgf.data.schema import Clip, Utterance
from hgf.errors import UserError

READER = """
import numpy as np
from hgf import Clip, CorpusReader, Utterance

class Mine(CorpusReader):
    class Settings(CorpusReader.Settings):
        votes: str = ""

    def utterances(self, root):
        return {}
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()

    def run(utterances, **values):
        Path("mine.py").write_text(READER.format(utterances))
        return read_corpus(CorpusSettings(kind="mine.py", root="data", **values))

    return run


def test_values_of_any_likely_type_get_one_spelling(read):
    corpus = read(
        "[Utterance('Valid', np.int64(7), 0, 3, ' Hi\\x1b[1m ', 'Joy ', 'F', root / 'a.wav'),"
        " Utterance('dev', 7.0, 1, text=np.nan, label=np.float32(0),"
        "  video=Clip(root / 'b.mp4', np.float32(1), '2', face=[0, 0, 1, 1]))]"
    )
    assert corpus.folder == Path("data")
    assert corpus.utterances == [
        Utterance("dev", "7", "0", "3", "Hi", "joy", "female", Clip("a.wav")),
        Utterance("dev", "7", "1", label="0", video=Clip("b.mp4", 1, 2, face=(0, 0, 1, 1))),
    ]


@pytest.mark.parametrize("split", ["'train'", "None"])
def test_dev_and_test_are_held_out_where_it_names_none(read, split):
    corpus = read(f"(Utterance({split}, n, 0, label=n % 2) for n in range(30))")
    assert Counter(u.split for u in corpus.utterances) == {"train": 24, "dev": 3, "test": 3}
    assert corpus.chosen_splits == ("test", "dev")


def test_one_long_recording_is_split_by_stretches_of_its_labels(read):
    rows = read(
        "(Utterance(None, 'call', n, label=n % 3 if n % 2 and n < 40 else None) for n in range(99))"
    ).utterances
    assert [u.id for u in rows] == list(map(str, range(99)))
    assert [u.split for u in rows] == ["train"] * 32 + ["dev"] * 4 + ["test"] * 63
    assert Counter(u.split for u in rows if u.label) == {"train": 16, "dev": 2, "test": 2}


def test_a_file_that_its_settings_name_is_watched(read):
    Path("votes.csv").touch()
    corpus = read("[Utterance('dev', 1, 1)]", votes="votes.csv")
    assert set(corpus.files) == {Path("votes.csv"), Path("mine.py").absolute(), ANYWHERE}


@pytest.mark.parametrize(
    ("utterances", "message"),
    [
        ("[]", "found no utterance in"),
        ("[{'text': 'Hi'}]", "utterance 1: it is a dict. Yield hgf.Utterance"),
        ("[Utterance('eval', 1, 1)]", "utterance 1: split is 'eval'. Write train, dev or test"),
        (
            "[Utterance('dev', 1, 1), Utterance(None, 1, 2)]",
            "some utterances a split and some none",
        ),
        ("[Utterance('dev', None, 1)]", "dialogue is empty"),
        ("[Utterance('dev', 1, 1, label=['joy'])]", "label is a list"),
        ("[Utterance('dev', 1, 1, audio=np.zeros(9))]", "audio is a ndarray. Give a path"),
        ("[Utterance('dev', 1, 1, audio=Clip('a.wav', 2, 1))]", "ends .* before it starts"),
    ],
)
def test_a_mistake_names_the_utterance_and_the_fix(read, utterances, message):
    with pytest.raises(UserError, match=rf"mine\.py.*{message}"):
        read(utterances)
