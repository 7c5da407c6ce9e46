import numpy as np
import pytest

from hgf.corpora.audit import audit_corpus
from hgf.corpora.export import export_table
from hgf.corpora.readers.iemocap import read_iemocap, split_by_session
from hgf.corpora.readers.table import read_table
from hgf.data.schema import located
from hgf.errors import UserError
from hgf.features.visual import faces
from hgf.media import frames
from tests.miniatures import DIALOGUES, write_iemocap


@pytest.fixture
def root(tmp_path):
    return write_iemocap(
        tmp_path, np.full((48, 32), 40, np.uint8), np.full((48, 32), 200, np.uint8)
    )


def turns(corpus, dialogue="Ses05M_script01_1b"):
    return {u.id[-4:]: u for u in corpus.utterances if u.dialogue == dialogue}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("six", "F000 neutral, M000 angry, F001 excited, M001 happy, F003 frustrated"),
        ("six-strict", "F000 neutral, M000 angry, F001 excited, F003 frustrated"),
        ("four", "F000 neutral, M000 angry, F001 happy"),
    ],
)
def test_label_sets_the_xxx_rule_and_the_transcriptions_order(root, labels, expected):
    found = turns(read_iemocap(root, labels))
    assert ", ".join(f"{name} {u.label}" for name, u in found.items()) == expected


def test_irregular_names_give_the_right_speaker_files_and_split(root):
    corpus = read_iemocap(root)
    turn = turns(corpus)["F001"]
    assert (turn.speaker, turn.gender, turn.text) == ("Ses05F", "female", "[LAUGHTER]")
    assert (turn.video.start, turn.video.end, turn.group) == (1.2, 2.0, "scripted")
    assert turn.audio.path.endswith("wav/Ses05M_script01_1b/Ses05M_script01_1b_F001.wav")
    assert turns(corpus, "Ses03M_impro05a")["M000"].group == "improvised"
    splits = {u.dialogue: u.split for u in corpus.utterances}
    assert splits == dict(zip(DIALOGUES, ["train"] * 4 + ["dev", "test", "test"], strict=True))


def test_each_speaker_is_sought_on_their_side_in_one_pass(root, monkeypatch):
    seen, opened, open_media = [], [], frames.open_media
    monkeypatch.setattr(faces, "detect_faces", lambda _, image: seen.append(image.mean()) or [])
    monkeypatch.setattr(frames, "open_media", lambda path: opened.append(path) or open_media(path))
    corpus = read_iemocap(root)
    faces.extract_faces(located(corpus.utterances, root), 3, detector=root)
    assert len(opened) == len(DIALOGUES)
    for dialogue, on_the_left in (("Ses05F_impro03", "F000"), ("Ses05M_script01_1b", "M000")):
        for name in ("F000", "M000"):
            seen.clear()
            faces.extract_faces(located([turns(corpus, dialogue)[name]], root), 3, detector=root)
            assert np.mean(seen) == pytest.approx(40 if name == on_the_left else 200, abs=10)


@pytest.mark.parametrize(("test", "dev"), [(5, 4), (1, 5), (3, 2)])
def test_any_session_can_be_left_out(test, dev):
    names = [f"Ses0{session}F_impro{n:02}" for session in range(1, 6) for n in range(30)]
    splits = split_by_session(reversed(names), test)
    assert {name[4] for name in names if splits[name] == "test"} == {str(test)}
    assert [n for n in names if splits[n] == "dev"] == [
        f"Ses0{dev}F_impro{n}" for n in range(18, 30)
    ]


def test_the_audit_compares_with_the_published_counts(root):
    result = audit_corpus(read_iemocap(root))
    counts = [(count["found"], count["published"]) for count in result["published"]]
    assert counts == [(7, 151), (49, 10_039), (35, 7433), (10, 1623)]
    assert result["findings"][0]["message"] == "dialogues: 7 found, 151 published."
    assert result["splits"]["test"]["with_audio"] == result["splits"]["test"]["with_video"] == 10


def test_an_untranscribed_turn_is_kept_and_an_absent_transcription_is_named(root):
    [path] = root.rglob("transcriptions/Ses05M_script01_1b.txt")
    path.write_text(path.read_text().replace("_M001 [", "_MXX1 ["))
    corpus = read_iemocap(root)
    assert (list(turns(corpus)).index("M001"), turns(corpus)["M001"].text) == (3, "")
    assert [finding.kind for finding in corpus.findings] == ["turn_not_transcribed"]
    path.unlink()
    with pytest.raises(UserError, match=r"1b\.txt is absent"):
        read_iemocap(root)


def test_the_export_keeps_sound_and_picture_apart(root):
    corpus = read_iemocap(root)
    (root / "utterances.csv").write_text(export_table(corpus))
    before, after = turns(corpus)["F001"], turns(read_table(root))["F001"]
    assert (after.audio.path, after.audio.start) == (str(root / before.audio.path), None)
    assert (after.video.start, after.video.region) == (1.2, (0.5, 0, 0.5, 1))
