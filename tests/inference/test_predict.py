import io
import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest

import hgf as package
from hgf.data.schema import Clip
from hgf.errors import UserError
from hgf.inference import recogniser
from hgf.inference.conversation import read_conversation
from hgf.media.sound import read_sounds
from hgf.transcripts.readers import read_turns
from tests.inference.conversations import BUNDLE, FORMAT_1, MEDIA, TABLE, TURNS, write_transcript
from tests.recordings import tone, write_wav

LABELS = ["anger", "joy", "neutral", "sadness", "surprise"]
COLUMNS = [
    "start", "end", "speaker", "text", "emotion", *(f"p_{label}" for label in LABELS),
    "vote_audio", "vote_text", "vote_visual", "flags",
]  # fmt: skip


@pytest.fixture(scope="module")
def model():
    return package.load(BUNDLE)


@pytest.fixture
def call(tmp_path):
    """The conversation's sound alone."""
    [sound] = read_sounds(FORMAT_1, [Clip(MEDIA.name)])
    return write_wav(tmp_path / "call.wav", sound)


def test_format_1_gives_the_predictions_that_it_always_has(model):
    rows, expected = model.predict(transcript=TABLE), pd.read_csv(FORMAT_1 / "expected.csv")
    assert list(rows) == COLUMNS
    words = [name for name in COLUMNS if name == "emotion" or name.startswith("vote_")]
    assert rows[words].values.tolist() == expected[words].values.tolist()
    np.testing.assert_allclose(rows.filter(like="p_"), expected.filter(like="p_"), atol=2e-3)
    assert not os.listdir(os.environ["HGF_CACHE"])  # noqa: PTH208


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.safetensors", lambda old: old[:-1] + b"?", r"model\.safetensors is damaged"),
        ("text-encoder/tokenizer.json", None, r"tokenizer\.json is missing"),
        ("bundle.json", lambda old: old[:99], r"bundle\.json is damaged"),
        ("bundle.json", lambda old: old.replace(b'"joy"', b'"awe"'), r"bundle\.json is damaged"),
        ("bundle.json", lambda old: old.replace(b'"version": 1', b'"version": 2'), "has format 2"),
    ],
)
def test_a_damaged_or_newer_bundle_is_refused_by_name(tmp_path, name, change, message):
    path = shutil.copytree(BUNDLE, tmp_path / "copy") / name
    if change:
        path.write_bytes(change(path.read_bytes()))
    else:
        path.unlink()
    with pytest.raises(UserError, match=message):
        package.load(tmp_path / "copy")


def test_every_format_gives_the_same_rows_and_names_change_nothing(model, call, tmp_path):
    first, *others = (
        model.predict(call, transcript=write_transcript(tmp_path / f"a.{suffix}"))
        for suffix in ("srt", "vtt", "json", "tsv")
    )
    assert first["speaker"].tolist() == [turn["speaker"] for turn in TURNS]
    assert first["vote_audio"].notna().all()
    assert first["vote_visual"].isna().all()
    for rows in others:
        pd.testing.assert_frame_equal(rows, first, check_exact=True)
    renamed = [
        turn | {"speaker": {"man": "Zoe", "woman": "Adam"}[turn["speaker"]]} for turn in TURNS
    ]
    rows = model.predict(call, write_transcript(tmp_path / "b.srt", renamed))
    assert rows.filter(like="p_").equals(first.filter(like="p_"))


def test_a_transcript_alone_and_a_turn_with_no_speaker(model, tmp_path):
    timed, plain = (model.predict(None, write_transcript(tmp_path / n)) for n in ("a.srt", "a.txt"))
    assert plain["start"].isna().all()
    assert plain.drop(columns=["start", "end"]).equals(timed.drop(columns=["start", "end"]))
    (tmp_path / "a.txt").write_text("Ann: Hello.\nWho is that?\nBo: It is me.")
    flags = model.predict(transcript=tmp_path / "a.txt")["flags"]
    assert ["no_speaker" in found for found in flags] == [False, True, False]


def test_a_table_of_clips_keeps_its_order_its_dialogues_and_its_bad_rows(model, call, tmp_path):
    (tmp_path / "t.csv").write_text(
        "dialogue,speaker,text,media\na,A,Yes.,call.wav\nb,A,No!,gone.wav\na,B,What?,call.wav\n"
    )
    (tmp_path / "b.csv").write_text("speaker,text\nA,No!\n")
    rows, alone = (model.predict(transcript=tmp_path / name) for name in ("t.csv", "b.csv"))
    assert (rows["dialogue"].tolist(), rows["text"][1]) == (["a", "b", "a"], "No!")
    assert "media_missing" in rows["flags"][1]
    assert rows["p_joy"][1] == pytest.approx(alone["p_joy"][0], abs=1e-5)


def test_sound_unlike_the_training_data_is_flagged(model, tmp_path):
    assert model.predict(transcript=TABLE)["flags"].str.contains("unusual_audio").mean() < 0.2
    write_wav(tmp_path / "beep.wav", tone(2, pitch=3000))
    (tmp_path / "t.csv").write_text("speaker,media\nA,beep.wav\n")
    assert model.predict(transcript=tmp_path / "t.csv")["flags"].tolist() == ["unusual_audio"]


def test_speakers_from_channels_and_from_rttm(tmp_path):
    left, right = tone(3) * np.repeat([1, 0.1, 1], 16_000), tone(3) * np.repeat([0, 1, 1], 16_000)
    media = write_wav(tmp_path / "call.wav", [left, right])
    (tmp_path / "a.csv").write_text("start,end,text\n0,1,One\n1,2,Two\n2,3,Both\n")
    (tmp_path / "a.rttm").write_text("SPEAKER call 1 0.5 1.0 <NA> <NA> Ann <NA> <NA>\n")
    found = read_conversation(media, tmp_path / "a.csv", "channels", "").utterances
    assert [(u.speaker, u.audio.channel, u.flags) for u in found] == [
        ("channel 0", 0, ()),
        ("channel 1", 1, ()),
        ("", None, ("no_speaker",)),
    ]
    found = read_conversation(media, tmp_path / "a.csv", str(tmp_path / "a.rttm"), "").utterances
    assert [u.speaker for u in found] == ["Ann", "Ann", ""]


def test_times_in_milliseconds_are_never_taken_for_seconds(call, tmp_path):
    (tmp_path / "a.tsv").write_text("start\tend\ttext\n0\t2000\tOne\n2300\t3900\tTwo\n")
    turns = read_conversation(call, tmp_path / "a.tsv", None, "").turns
    assert [(turn.start, turn.end) for turn in turns] == [(0, 2), (2.3, 3.9)]
    (tmp_path / "a.csv").write_text("speaker,start,end\nA,0,2000\nB,2300,3900\n")
    with pytest.raises(UserError, match="with times in seconds"):
        read_conversation(call, tmp_path / "a.csv", None, "")


def test_whisper_gives_timed_rows_across_its_blocks(model, tmp_path, monkeypatch):
    [sound] = read_sounds(FORMAT_1, [Clip(MEDIA.name)])
    seconds = len(sound) / 16_000
    # The second copy lies across the first block's end.
    gap = np.zeros(round((56 - seconds) * 16_000))
    monkeypatch.setattr(recogniser, "BLOCK", 60.0)
    media = write_wav(tmp_path / "a.wav", np.concatenate([sound, gap, sound]))
    rows = model.predict(media, whisper="openai/whisper-tiny")
    assert all({"no_speaker", "transcribed"} <= set(flags.split()) for flags in rows["flags"])
    assert rows["start"].is_monotonic_increasing
    assert rows["end"].max() == pytest.approx(56 + float(TURNS[-1]["end"]), abs=1.5)
    heard = " ".join(rows["text"]).lower()
    longest = [max(turn["text"].lower().split(), key=len).strip(".,!?") for turn in TURNS]
    assert sum(heard.count(word) >= 2 for word in longest) >= len(TURNS) - 1


def test_the_commands_formats_agree(hgf, call, tmp_path):
    turns = [TURNS[0] | {"text": "=1+1 <b --> [bold]\x1b[2J"}, *TURNS[1:]]
    command = (
        "predict",
        call,
        "--model",
        BUNDLE,
        "--transcript",
        write_transcript(tmp_path / "a.json", turns),
    )
    rows = json.loads(hgf(*command, "--format", "json"))
    assert (list(rows[0]), rows[0]["vote_visual"]) == (COLUMNS, None)
    table = pd.read_csv(io.StringIO(hgf(*command, "--format", "csv")))
    assert table["text"][0] == "'" + rows[0]["text"]
    assert table["p_joy"].tolist() == pytest.approx([row["p_joy"] for row in rows], abs=1e-6)
    hgf(*command, "-o", "out.vtt")
    assert [(t.start, t.speaker, t.text) for t in read_turns(tmp_path / "out.vtt")] == [
        (row["start"], row["speaker"], f"[{row['emotion']}] {row['text']}") for row in rows
    ]
    printed = hgf(*command)
    assert "[bold]" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give a recording"),
        ("a.srt", "Give it as the transcript"),
        ("https://example.org/a.mp4", "never a URL"),
        ("bad.mp4 --transcript a.srt", "bad.mp4 cannot be read"),
        ("call.wav --transcript a.txt", "no start and end for turn 1"),
        ("call.wav --transcript a.srt --speakers channels", "two or more channels"),
        ("call.wav --transcript a.srt --speakers a.txt", "not an RTTM file"),
        ("--transcript a.txt --format vtt", "WebVTT needs"),
        ("--transcript a.srt --format vtt -o a.srt", "one of the inputs"),
        ("--transcript gone.srt", "gone.srt"),
    ],
)
def test_a_mistake_ends_in_a_message(hgf, call, tmp_path, arguments, message):
    for name in ("a.srt", "a.txt"):
        write_transcript(tmp_path / name)
    (tmp_path / "bad.mp4").write_bytes(bytes(100))
    error = hgf("predict", "--model", BUNDLE, *arguments.split())
    assert error.startswith("error: ")
    assert message in error
