import pytest

from hgf.corpora.audit import audit_corpus
from hgf.corpora.prepare import prepare
from hgf.corpora.readers.table import read_table
from hgf.corpora.reading import read_corpus
from hgf.corpora.settings import CorpusSettings
from hgf.data.manifest import read_manifest, write_manifest
from hgf.errors import UserError
from tests.recordings import greys, tone, write_media, write_wav

TABLE = """dialogue,utterance,speaker,text,label,split,media,start,end,channel,face
a,good,A,Hi,joy,train,good.mp4,,,0,0 0 1 1
a,absent,B,Hi,anger,train,absent.mp4
a,damaged,A,Hi,joy,train,damaged.mp4
a,long,B,,joy,train,long.wav
a,late,A,Hi,joy,train,cut.mp4,30,31
a,channel,A,Hi,joy,train,good.mp4,,,1
b,good,A,Hi,joy,dev,good.mp4
c,good,A,Hi,awe,test,good.mp4
"""


@pytest.fixture
def root(tmp_path):
    good = write_media(tmp_path / "good.mp4", greys(*[9] * 10), sound=tone())
    (tmp_path / "damaged.mp4").write_bytes(good.read_bytes()[:600])
    (tmp_path / "cut.mp4").write_bytes(good.read_bytes())
    write_wav(tmp_path / "long.wav", tone(61))
    (tmp_path / "utterances.csv").write_text(TABLE)
    return tmp_path


def run(root, **settings):
    chosen = CorpusSettings(kind="table", root=str(root), **settings)
    return prepare(read_corpus(chosen), chosen).utterances


def test_a_bad_clip_masks_its_modality_and_keeps_its_row(root):
    assert [
        (u.id, bool(u.audio), bool(u.video), u.flags) for u in run(root, min_coverage=0)[:6]
    ] == [
        ("good", True, True, ()),
        ("absent", False, False, ("media_missing",)),
        ("damaged", False, False, ("media_unreadable",)),
        ("long", True, False, ("overlong", "no_video", "no_text")),
        ("late", False, False, ("past_end",)),
        ("channel", False, True, ("no_channel",)),
    ]


def test_too_few_clips_stop_the_run_with_counts(root):
    with pytest.raises(UserError, match="audio for 2 of 6 train utterances"):
        run(root, modalities=["audio"])


def test_unwanted_modalities_are_neither_checked_nor_kept(root):
    rows = run(root, modalities=["text"], min_coverage=0.8)
    assert not any(u.audio or u.video for u in rows)
    assert {flag for u in rows for flag in u.flags} == {"no_text"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("a,absent", "a,good", "2 rows share the id"),
        ("awe", "", "no labelled test"),
        ("anger", "joy", "same label"),
    ],
)
def test_an_untrainable_corpus_is_refused(root, old, new, message):
    (root / "utterances.csv").write_text(TABLE.replace(old, new))
    with pytest.raises(UserError, match=message):
        run(root, min_coverage=0)


def test_the_audit_does_not_stop_for_coverage(root):
    result = audit_corpus(read_table(root))
    assert result["splits"]["train"]["with_audio"] == 2
    assert {"label_not_in_train", "shared_media", "overlong"} <= {
        f["kind"] for f in result["findings"]
    }


def test_the_manifest_comes_back_whole(root):
    for rows in (run(root, min_coverage=0), []):
        write_manifest(root / "manifest", rows)
        assert read_manifest(root / "manifest") == rows
