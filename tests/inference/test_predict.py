import io
import json
import os
import shutil
import tempfile

import av
import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

import hgf as package
from hgf.bundle.index import read_index, write_index
from hgf.conversation.options import ReadOptions
from hgf.data.schema import Clip
from hgf.errors import UserError
from hgf.media.arrays import Media
from hgf.media.sound import read_sounds
from hgf.results.reading import read_result
from hgf.writing.file_formats import Format
from hgf.writing.saving import WRITERS, render
from tests.inference.conversations import BUNDLE, FORMAT_1, MEDIA, TABLE, TURNS, write_transcript
from tests.recordings import tone, write_wav

LABELS = ["anger", "joy", "neutral", "sadness", "surprise"]
COLUMNS = [
    "start", "end", "speaker", "text", "emotion", *(f"p_{label}" for label in LABELS),
    "vote_audio", "vote_text", "vote_visual", "flags", "model", "valence", "arousal", "language",
    "label", "checked", "utterance",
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
    assert list(rows) == [*COLUMNS, "media", "face"]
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
        ("bundle.json", lambda old: old.replace(b'"version": 1', b'"version": 3'), "has format 3"),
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
    (tmp_path / "a.csv").write_text("speaker,text\nAnn,Hello.\n,Who is that?\nBo,It is me.")
    flags = model.predict(transcript=tmp_path / "a.csv")["flags"]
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


def test_speakers_from_channels_and_from_rttm(model, tmp_path):
    left, right = tone(3) * np.repeat([1, 0.1, 1], 16_000), tone(3) * np.repeat([0, 1, 1], 16_000)
    media = write_wav(tmp_path / "call.wav", [left, right])
    (tmp_path / "a.csv").write_text("start,end,text\n0,1,One\n1,2,Two\n2,3,Both\n")
    (tmp_path / "a.rttm").write_text("SPEAKER call 1 0.5 1.0 <NA> <NA> Ann <NA> <NA>\n")
    result = model.read_and_label(media, tmp_path / "a.csv", ReadOptions("channels"))
    assert result.rows()["speaker"].tolist() == ["channel 0", "channel 1", ""]
    assert [turn.audio.channel for turn, _ in result] == [0, 1, None]
    assert result.rows()["flags"].str.contains("no_speaker").tolist() == [False, False, True]
    rows = model.predict(media, tmp_path / "a.csv", tmp_path / "a.rttm")
    assert rows["speaker"].tolist() == ["Ann", "Ann", ""]


def test_times_in_milliseconds_are_never_taken_for_seconds(model, call, tmp_path):
    (tmp_path / "a.tsv").write_text("start\tend\ttext\n0\t2000\tOne\n2300\t3900\tTwo\n")
    rows = model.predict(call, tmp_path / "a.tsv", "none")
    assert rows[["start", "end"]].values.tolist() == [[0, 2], [2.3, 3.9]]
    (tmp_path / "a.csv").write_text("speaker,start,end\nA,0,2000\nB,2300,3900\n")
    assert model.predict(call, tmp_path / "a.csv")["start"].tolist() == [0, 2.3]


def test_arrays_and_data_frames_give_the_rows_of_their_files(model, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with av.open(MEDIA) as file:
        frames = np.array([frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)])
    [sound] = read_sounds(FORMAT_1, [Clip(MEDIA.name)])
    table = pd.read_csv(TABLE).drop(columns="media")
    result = model.read_and_label(Media((sound, 16_000), (frames, 10)), table, ReadOptions())
    expected = model.predict(MEDIA, table.to_dict("records"))
    # AAC's noise differs by where its decoder starts, and the arrays were decoded in one go.
    np.testing.assert_allclose(
        result.rows().filter(like="p_"), expected.filter(like="p_"), atol=0.02
    )
    assert "media" not in json.loads(render(result, Format.json, tmp_path))[0]
    assert all(answer.face.ndim == 2 for answer in result.answers)
    with pytest.raises(UserError, match="after the media ends"):
        model.predict((sound[:16_000], 16_000), table)
    assert not list(tmp_path.glob("hgf-*"))


def test_samples_give_exactly_the_rows_of_their_wav(model, call, tmp_path):
    rate, samples = wavfile.read(call)
    transcript = write_transcript(tmp_path / "a.srt")
    assert model.predict((samples, rate), transcript).equals(model.predict(call, transcript))


def test_rows_keep_a_tables_ids_and_columns(model):
    row = {"dialogue": "d", "utterance": "007", "speaker": "A", "text": "Yes.", "agent": "Bo"}
    rows = model.predict(transcript=[row | {"emotion": "mine", "p_value": "0.5"}])
    assert rows.iloc[0, len(COLUMNS) - 1 :].to_dict() == {
        "dialogue": "d", "utterance": "007", "agent": "Bo", "input_emotion": "mine",
        "input_p_value": "0.5",
    }  # fmt: skip


def test_a_model_of_made_up_data_says_so(tmp_path, capsys):
    folder = shutil.copytree(BUNDLE, tmp_path / "demo")
    index = read_index(folder)
    data = index.data.model_copy(update={"made_up": True})
    write_index(folder, index.model_copy(update={"data": data}))
    rows = package.load(folder).predict(transcript=write_transcript(tmp_path / "a.txt"))
    assert rows["flags"].str.contains("made_up_model").all()
    assert "made-up data" in capsys.readouterr().err


def test_the_result_never_replaces_a_clip_that_the_table_names(hgf, call, tmp_path):
    (tmp_path / "t.csv").write_text("speaker,text,media\nA,Yes.,call.wav\n")
    before = call.read_bytes()
    command = "predict", "--model", BUNDLE, "--transcript", "t.csv", "--format", "csv", "-o", call
    assert "one of the inputs" in hgf(*command)
    assert "one of the inputs" in hgf(*command, shutil.copy(call, tmp_path / "other.wav"))
    assert call.read_bytes() == before


def test_the_command_offers_every_writer_and_takes_an_encoding(hgf, tmp_path):
    assert set(Format) == {*WRITERS, "csv", "table", "html"}
    (tmp_path / "a.txt").write_bytes("Ann: Да.\nBo: Нет.".encode("koi8-r"))
    printed = hgf("predict", "--model", BUNDLE, "--transcript", "a.txt", "--encoding", "koi8-r")
    assert "Нет." in printed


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
    assert (list(rows[0]), rows[0]["vote_visual"]) == ([*COLUMNS, "media", "media_folder"], None)
    table = pd.read_csv(io.StringIO(hgf(*command, "--format", "csv")))
    assert table["text"][0] == "'" + rows[0]["text"]
    assert table["p_joy"].tolist() == pytest.approx([row["p_joy"] for row in rows], abs=1e-6)
    hgf(*command, "-o", "out.vtt")
    assert [(t.start, t.speaker, t.text) for t, _ in read_result(tmp_path / "out.vtt")] == [
        (row["start"], row["speaker"], row["text"]) for row in rows
    ]
    assert f"[{rows[1]['emotion']}] {rows[1]['text']}" in (tmp_path / "out.vtt").read_text()
    printed = hgf(*command)
    assert "[bold]" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give a recording"),
        ("a.srt --transcript a.txt", "a.srt is not a recording"),
        ("https://example.org/a.mp4", "never a URL"),
        ("bad.mp4 --transcript a.srt", "bad.mp4 cannot be read"),
        ("call.wav --transcript a.txt", "no start and end for turn 1"),
        ("call.wav --transcript a.srt --speakers channels", "two or more channels"),
        ("call.wav --transcript a.srt --speakers a.txt", "not an RTTM file"),
        ("--transcript a.txt --format vtt", "WebVTT needs"),
        ("--transcript a.srt --format vtt -o a.srt", "one of the inputs"),
        ("--transcript gone.srt", "gone.srt"),
        ("call.wav --speakers 0", "from 1 to 50"),
        ("call.wav --speakers two", "a number, an RTTM file"),
        ("--transcript a.srt --speakers 2", "needs one recording"),
        ("call.wav --language English", "not a language code"),
        ("call.wav bad.mp4 --transcript a.srt", "a.srt is not a folder"),
        ("call.wav a.srt", "named after no recording"),
        ("call.wav bad.mp4 -o all.html", "Add -o FOLDER"),
    ],
)
def test_a_mistake_ends_in_a_message(hgf, call, tmp_path, arguments, message):
    for name in ("a.srt", "a.txt"):
        write_transcript(tmp_path / name)
    (tmp_path / "bad.mp4").write_bytes(bytes(100))
    error = hgf("predict", "--model", BUNDLE, *arguments.split())
    assert error.startswith("error: ")
    assert message in error
