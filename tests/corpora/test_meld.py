from hgf.corpora.audit import audit_corpus
from hgf.corpora.media_screening import modalities_of
from hgf.corpora.readers.meld import read_meld
from hgf.data.schema import group_dialogues
from tests.recordings import greys, tone, write_media, write_wav

HEADER = "Utterance,Speaker,Emotion,Dialogue_ID,Utterance_ID,StartTime,EndTime\n"
ROWS = """Later.,Ross,joy,3,10,"0:00:01,00","0:00:03,000"
First.,All,anger,3,2,"0:00:09,000","0:00:10,000"
"""


def test_clips_are_found_in_any_nesting_and_never_in_another_split(tmp_path):
    for split in ("train", "test"):
        (tmp_path / f"{split}_sent_emo.csv").write_text(HEADER + ROWS)
    write_wav(tmp_path / "MELD.Raw/train/train_splits/dia3_utt2.wav", tone())
    write_wav(tmp_path / "MELD.Raw/train/train_splits/dia9_utt9.wav", tone())
    folder = tmp_path / "output_repeated_splits_test"
    write_media(folder / "dia3_utt10.mp4", greys(*[9] * 50))
    write_media(folder / "final_videos_testdia3_utt10.mp4", greys(*[9] * 20))
    (folder / "._dia3_utt2.mp4").write_bytes(bytes(200))
    corpus = read_meld(tmp_path)
    assert [
        (u.key, u.gender, u.audio and u.audio.path, bool(u.video)) for u in corpus.utterances
    ] == [
        ("train/3/2", None, "MELD.Raw/train/train_splits/dia3_utt2.wav", False),
        ("train/3/10", "male", None, False),
        ("test/3/2", None, None, False),
        ("test/3/10", "male", f"{folder.name}/final_videos_testdia3_utt10.mp4", True),
    ]
    assert [finding.kind for finding in corpus.findings] == ["twin_clip", "clip_without_row"]


def test_the_real_counts(real_data):
    splits = audit_corpus(read_meld(real_data / "meld"))["splits"]
    keys = ("dialogues", "utterances", "with_audio", "with_video")
    assert {name: [split[key] for key in keys] for name, split in splits.items()} == {
        "train": [1038, 9989, 21, 0],
        "dev": [114, 1109, 11, 11],
        "test": [280, 2610, 0, 0],
    }
    assert all(split["with_gender"] > 0.95 * split["utterances"] for split in splits.values())


def test_the_old_files_give_todays_text(real_data):
    today = [u.text for u in read_meld(real_data / "meld").utterances if u.split == "dev"]
    assert [u.text for u in read_meld(real_data / "meld-2019").utterances] == today


def test_a_final_ellipsis_of_the_old_files_is_kept(tmp_path):
    (tmp_path / "dev_sent_emo.csv").write_text(HEADER + "It\x92s just\x85,Ross,joy,0,0\n", "utf-8")
    assert read_meld(tmp_path).utterances[0].text == "It’s just…"


def test_sentiment_is_an_option(real_data):
    rows = read_meld(real_data / "meld-2019", "sentiment").utterances
    assert [u.label for u in rows[:3]] == ["negative", "negative", "neutral"]


def test_the_real_tables_quirks(real_data):
    rows = read_meld(real_data / "meld").utterances
    dialogues = group_dialogues(rows)
    ids = [[int(u.id) for u in dialogue] for dialogue in dialogues]
    assert len({u.key for u in rows}) == len(rows) > len({(u.dialogue, u.id) for u in rows})
    assert not any((u.split, u.dialogue) == ("train", "60") for u in rows)
    assert all(found == sorted(found) for found in ids)
    assert sum(found != list(range(len(found))) for found in ids) == 76
    assert max(len({u.speaker for u in dialogue}) for dialogue in dialogues) == 9
    assert {u.gender for u in rows if u.speaker in ("All", "Ross and Rachel")} == {None}
    assert not any("\x80" <= letter <= "\xa0" for u in rows for letter in u.text)


def test_bad_clips_are_found_by_reading_and_wav_files_alone_are_enough(tmp_path):
    (tmp_path / "dev_sent_emo.csv").write_text(HEADER + ROWS + "Gone.,Ross,joy,3,11\n")
    write_wav(tmp_path / "wav/dev/dia3_utt2.wav", tone())
    (tmp_path / "wav/dev/dia3_utt10.wav").write_bytes(bytes(100))
    write_wav(tmp_path / "loose/dia3_utt11.wav", tone())
    corpus = read_meld(tmp_path)
    assert modalities_of(corpus) == ["audio", "text"]
    findings = [f for f in audit_corpus(corpus)["findings"] if f["kind"] != "count_differs"]
    assert [(finding["kind"], finding["utterance"]) for finding in findings[:3]] == [
        ("clips_without_split", None),
        ("media_unreadable", "dev/3/10"),
        ("media_missing", "dev/3/11"),
    ]
