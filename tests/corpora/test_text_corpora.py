"""DailyDialog, GoEmotions, and several corpora as one."""

import shutil
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from hgf.corpora.prepare import source_of
from hgf.corpora.reading import read_corpus
from hgf.corpora.settings import CorpusSettings
from hgf.errors import UserError

DEMO = Path(__file__).parents[2] / "examples/demo/corpus"
WORDS = """Well , I ’ m late.Sorry ! __eou__ It costs $ 5 ( or so ) . __eou__
Hi . __eou__ Hm . __eou__
"""


def read(kind, root, **values):
    return read_corpus(CorpusSettings(kind=kind, root=str(root), **values))


@pytest.fixture
def root(tmp_path):
    (tmp_path / "daily/train").mkdir(parents=True)
    (tmp_path / "daily/train/dialogues_train.txt").write_text(WORDS, "utf-8")
    (tmp_path / "daily/train/dialogues_emotion_train.txt").write_text("5 4 \n0 \n")
    with zipfile.ZipFile(tmp_path / "daily/validation.zip", "w") as archive:
        archive.writestr("validation/dialogues_validation.txt", WORDS.replace("\n", "\r\n"))
        archive.writestr("validation/dialogues_emotion_validation.txt", "1 2\r\n3 6\r\n")
    (tmp_path / "go").mkdir()
    (tmp_path / "go/emotions.txt").write_text("anger\njoy")
    for split in ("train", "dev"):
        lines = [f"Comment {n}\t{n % 2}\t{split}{n}\n" for n in range(20)]
        (tmp_path / f"go/{split}.tsv").write_text("".join(lines) + "Both\t0,1\tx\n")
    return tmp_path


def test_dailydialog_loose_or_zipped_reads_as_it_was_typed(root):
    corpus = read("dailydialog", root / "daily")
    assert [(u.key, u.speaker, u.text, u.label) for u in corpus.utterances[:4]] == [
        ("train/1/0", "A", "Well, I'm late. Sorry!", "sadness"),
        ("train/1/1", "B", "It costs $5 (or so).", "joy"),
        ("train/2/0", "A", "Hi.", None),
        ("train/2/1", "B", "Hm.", None),
    ]
    assert [u.label for u in corpus.utterances[4:]] == ["anger", "disgust", "fear", "surprise"]
    assert [finding.kind for finding in corpus.findings] == ["labels_do_not_fit"]


def test_goemotions_keeps_the_comments_that_have_one_label(root):
    corpus = read("goemotions", root / "go")
    assert Counter(u.label for u in corpus.utterances) == {"anger": 20, "joy": 20}
    assert (corpus.utterances[1].key, corpus.utterances[1].text) == ("train/train1/0", "Comment 1")
    assert [finding.kind for finding in corpus.findings] == ["several_labels"] * 2


@pytest.mark.parametrize(
    ("kind", "file", "content", "message"),
    [
        ("dailydialog", "daily/train/dialogues_emotion_train.txt", b"0", "has 2 lines, and"),
        ("dailydialog", "daily/train/dialogues_train.txt", b"\xff", "is damaged"),
        ("dailydialog", "daily/train/dialogues_train.txt", b"a\n" + b"b" * 10_001, "line 2: "),
        ("goemotions", "go/dev.tsv", b"Hi\t0\ta\nHi\t2\tb", r"dev\.tsv, line 2: its second field"),
        ("goemotions", "go/dev.tsv", b"a" * 10_001 + b"\t0\ta", "line 1: past the limit"),
    ],
    ids=range(5),
)
def test_a_damaged_release_is_named(root, kind, file, content, message):
    (root / file).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read(kind, root / Path(file).parts[0])


def test_the_real_counts(real_data):
    daily, go = (read(kind, real_data / kind) for kind in ("dailydialog", "goemotions"))
    assert [count.found for count in daily.counts] == [11_118, 1000, 1000]
    assert Counter(u.split for u in daily.utterances) == {
        "train": 87_171,
        "dev": 8069,
        "test": 7740,
    }
    assert Counter(u.split for u in go.utterances) == {"train": 39_555, "dev": 4946, "test": 4968}
    assert len({u.label for u in daily.utterances + go.utterances} - {None}) == 7


def test_a_mix_samples_repeats_and_marks_its_parts(root):
    parts = [
        {"kind": "dailydialog", "root": "daily", "repeat": 2},
        {"kind": "goemotions", "root": str(root / "go"), "name": "reddit", "most": {"train": 5}},
    ]
    corpus = read("mix", root, parts=parts)
    assert Counter((u.corpus, u.split) for u in corpus.utterances) == {
        ("daily", "train"): 8,
        ("daily", "dev"): 4,
        ("reddit", "train"): 5,
        ("reddit", "dev"): 20,
    }
    assert len({u.key for u in corpus.utterances}) == 37
    assert {root / "daily/train/dialogues_train.txt", root / "go/dev.tsv"} <= set(corpus.files)
    assert corpus.findings[0].message.startswith("daily: Line 2 of train")
    with pytest.raises(UserError, match="would score repeated dialogues twice"):
        read("mix", root, parts=parts, folds=2)
    parts[1]["most"] = {"train": 9}
    assert set(corpus.utterances) < set(read("mix", root, parts=parts).utterances)


def test_a_setting_that_a_part_would_ignore_is_refused(root):
    with pytest.raises(UserError, match="labels is not a setting of goemotions"):
        read("mix", root, parts=[{"kind": "goemotions", "root": "go", "labels": "six"}])


def test_the_demo_is_known_as_made_up_wherever_it_is_copied_or_mixed(root):
    copy = shutil.copytree(DEMO, root / "mine", ignore=shutil.ignore_patterns("media"))
    parts = [{"kind": "goemotions", "root": "go"}, {"kind": "table", "root": "mine"}]
    sections = [
        CorpusSettings(kind="table", root=str(copy / "utterances.csv")),
        CorpusSettings(kind="mix", root=str(root), parts=parts),
        CorpusSettings(kind="mix", root=str(root), parts=parts[:1]),
    ]
    assert [source_of(read_corpus(s), s).get("made_up") for s in sections] == [True, True, None]
