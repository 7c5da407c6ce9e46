import io
import json
import select
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hgf
from hgf.conversation.from_stream import stream_turns
from hgf.conversation.options import ReadOptions
from hgf.data.schema import Clip
from hgf.features.text.packed import PackedEncoder
from hgf.media.pipe import read_pipe
from hgf.media.sound import read_sounds
from hgf.speech.endpointing import stretches
from hgf.speech.transcription import Listener
from tests.inference.conversations import BUNDLE, MEDIA, TURNS
from tests.recordings import CASES, write_wav

WORDS = [{"speaker": turn["speaker"], "text": turn["text"]} for turn in TURNS] * 3


@pytest.fixture(scope="module")
def model():
    return hgf.load(BUNDLE)


def assert_same(row, rows):
    expected = rows.iloc[-1][row.index]
    chances = row.filter(like="p_").index
    np.testing.assert_allclose(
        row[chances].astype(float), expected[chances].astype(float), atol=1e-5
    )
    exact = ["emotion", "flags", "language"]
    assert row[exact].tolist() == expected[exact].tolist()


def test_a_row_is_the_last_of_predict_on_the_turns_that_are_held(model):
    live = model.live(history=8)
    for count, turn in enumerate(WORDS, start=1):
        row = live.add(turn["text"], speaker=turn["speaker"])
        assert min(count, 5) <= len(live.turns) <= min(count, 8)
        assert_same(row, model.predict(transcript=WORDS[count - len(live.turns) : count]))


def test_a_turns_samples_are_heard_as_its_file_would_be(model, tmp_path):
    clips = [Clip(str(MEDIA), float(turn["start"]), float(turn["end"])) for turn in TURNS[:3]]
    live, table = model.live(), []
    for turn, samples in zip(WORDS, read_sounds(tmp_path, clips), strict=False):
        samples = np.round(samples * 32767) / 32767
        table.append(turn | {"media": write_wav(tmp_path / f"{len(table)}.wav", samples)})
        row = live.add(**turn, media=(np.round(samples * 32767).astype(np.int16), 16_000))
    assert row["vote_audio"]
    assert_same(row, model.predict(transcript=table))


def test_a_passage_that_is_complete_is_not_read_again(model, monkeypatch):
    live, read, last_states = model.live(), [], PackedEncoder.read
    live.add("Hello.")
    monkeypatch.setattr(PackedEncoder, "read", lambda *a: read.append(a[1]) or last_states(*a))
    for turn in WORDS:
        live.add(**turn)
    assert {len(batch) for batch in read} == {1}
    assert len(WORDS) // 2 < len(read) <= len(WORDS)


def test_a_bad_turn_is_refused_and_leaves_no_trace(model):
    live = model.live()
    for bad in ({"text": ""}, {"text": "a" * 20_000}, {"media": (np.zeros((2, 2, 2)), 16_000)}):
        with pytest.raises(hgf.UserError):
            live.add(**bad)
    assert not live.turns


def test_a_short_turn_takes_the_language_of_those_before_it(model):
    live = model.live()
    live.add("Der Wasserkocher ist schon wieder kaputt, und ich habe es satt.")
    row = live.add("Oh.")
    assert row["language"] == "de" and "other_language" in row["flags"]


def test_sound_with_no_words_is_flagged_by_a_model_that_reads_only_words(talk):
    row = (
        hgf.load(BUNDLE.parents[1] / "format_2/two-encoders/bundle")
        .live()
        .add(media=(talk, 16_000))
    )
    assert "no_text" in row["flags"].split()


def test_the_live_score_reads_only_the_past(model):
    table = pd.DataFrame(TURNS)[["speaker", "text"]].assign(dialogue="d", label="joy")
    found = hgf.evaluate(model, table, live=True).predictions
    for count in (1, len(table)):
        expected = model.predict(transcript=table[:count]).filter(like="p_").iloc[-1]
        np.testing.assert_allclose(found.filter(like="p_").iloc[count - 1], expected, atol=1e-5)
    whole = hgf.evaluate(model, table).predictions
    assert not np.allclose(found.filter(like="p_").iloc[0], whole.filter(like="p_").iloc[0])


@pytest.fixture(scope="module")
def talk():
    """Two sentences, at 0 and 4 s."""
    [samples] = read_sounds(CASES, [Clip("talk.opus")])
    return np.pad(samples, (0, 16_000))


def test_a_stretch_ends_soon_after_its_speech_whatever_the_chunks(talk):
    given = []

    def chunks(size):
        for start in range(0, len(talk), size):
            given.append(start + size)
            yield talk[start : start + size, None]

    first = next(stretches(chunks(800)))
    assert given[-1] / 16_000 == pytest.approx(first.end) and first.end < 4
    small, large = ([(p.start, p.end) for p in stretches(chunks(n))] for n in (333, 10**6))
    assert small == large and len(small) == 2


def test_channels_name_the_speakers_of_a_stream(model, talk, tmp_path, shared_cache):
    cut = np.arange(len(talk)) < 3.8 * 16_000
    wav = write_wav(tmp_path / "a.wav", [talk * ~cut, talk * cut]).read_bytes()
    options = ReadOptions("channels", "openai/whisper-tiny", "en")
    found = stream_turns(read_pipe(io.BytesIO(wav), apart=True), options, model.listener)
    assert [(turn.speaker, round(turn.start)) for turn, _ in found] == [
        ("channel 1", 0),
        ("channel 0", 4),
    ]


def test_a_stream_is_heard_with_no_voice_encoder(model, talk, monkeypatch, capsys, shared_cache):
    def absent(download):
        raise hgf.UserError("It is not here.")

    monkeypatch.setattr("hgf.speech.voices.voice_weights", absent)
    options = ReadOptions(whisper="openai/whisper-tiny")
    turns = [turn for turn, _ in stream_turns([talk[:, None]], options, Listener())]
    assert [(turn.speaker, turn.language) for turn in turns] == [("", "en")] * 2
    assert "Speakers are not told apart" in capsys.readouterr().err


def test_a_row_is_printed_while_the_pipe_is_still_open(talk, tmp_path, shared_cache):
    wav = bytearray(write_wav(tmp_path / "a.wav", talk).read_bytes())
    wav[4:8] = wav[40:44] = b"\xff" * 4  # A recorder cannot know the length.
    command = [Path(sys.executable).with_name("hgf"), "predict", "--live"]
    options = ["--model", BUNDLE, "--whisper", "openai/whisper-tiny"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command + options, **pipes) as process:
        process.stdin.write(wav)
        process.stdin.flush()
        assert select.select([process.stdout], [], [], 300)[0]
        first = json.loads(process.stdout.readline())
        process.stdin.close()
        [second] = map(json.loads, process.stdout)
    assert process.returncode == 0
    assert [round(row["start"]) for row in (first, second)] == [0, 4]
    assert (first["speaker"], first["emotion"] in hgf.load(BUNDLE).labels) == ("Speaker 1", True)


def test_what_is_not_sound_is_refused():
    with pytest.raises(hgf.UserError, match="-f wav"):
        list(read_pipe(io.BytesIO(b"#EXTM3U\n" + bytes(5000)), apart=False))
