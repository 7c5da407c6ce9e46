"""From a bare recording. The files' voices are synthetic."""

import numpy as np
import pytest
import torch

import hgf as package
from hgf.data.schema import Clip
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.media.sound import read_sounds
from hgf.speech import activity
from hgf.speech.recogniser import Recognised, Recogniser
from hgf.speech.speakers import SpeakerCounter
from tests.inference.conversations import BUNDLE, FORMAT_1, MEDIA, TURNS
from tests.recordings import CASES, write_media

TINY = "openai/whisper-tiny"
UNNAMED = [{key: turn[key] for key in ("start", "end", "text")} for turn in TURNS]
# The sixth turn is short and high, and is as far from either voice as they are from each other.
FIRST_FIVE = [f"Speaker {n}" for n in (1, 2, 1, 2, 1)]


@pytest.fixture(scope="module")
def model():
    return package.load(BUNDLE)


def sound_of(path):
    [samples] = read_sounds(path.parent, [Clip(path.name)])
    return samples


def hear(model, media, **options):
    return model.predict(media, **{"whisper": TINY, "language": "en"} | options)


@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("talk.opus", [0, 4]),
        ("music-then-talk.opus", [32, 36]),
        ("silence-then-talk.flac", [35, 39]),
        ("sound-starts-late.webm", [10, 14]),
        ("sound-has-gap.webm", [0, 14]),
        ("opposite-phase.flac", [0, 4]),
    ],
)
def test_two_sentences_are_heard_at_their_times_and_nothing_else(model, name, starts):
    rows = hear(model, CASES / name, language=None if "music" in name else "en")
    assert rows["text"].tolist() == [
        "The kettle is broken again and I am tired of it.",
        "Then we will buy a new one on Monday morning.",
    ]
    assert rows["start"].tolist() == pytest.approx(starts, abs=0.5)
    assert all({"transcribed", "speaker_estimated"} <= set(f.split()) for f in rows["flags"])


def test_noise_is_no_speech(model):
    with pytest.raises(UserError, match="No speech was heard"):
        hear(model, CASES / "room-noise.opus")


def test_a_turn_before_the_sound_starts_is_silent(model):
    flags = model.predict(CASES / "sound-starts-late.webm", CASES / "late.srt")["flags"]
    assert flags.str.contains("audio_silent").tolist() == [True, False, False]
    assert not flags.str.contains("media_unreadable").any()


def test_a_second_track_is_named_and_can_be_heard(model, capsys):
    assert len(hear(model, CASES / "two-tracks.mkv")) == 1
    assert (
        "not track 1. If each speaker has a track, add --speakers tracks" in capsys.readouterr().err
    )
    rows = hear(model, CASES / "two-tracks.mkv", speakers="tracks")
    assert rows["speaker"].tolist() == ["track 0", "track 1"]
    assert "Monday" in rows["text"][1]


def test_what_two_channels_share_is_one_turn(model):
    talk = sound_of(CASES / "talk.opus")
    assert len(hear(model, (np.array([talk, talk]), 16_000), speakers="channels")) == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [("truncated-download.m4a", "stops at 13 of 20 s"), ("damaged-middle-stereo.m4a", "10.3 and")],
)
def test_damage_gets_a_plain_message(model, capsys, name, message):
    with pytest.raises(UserError, match="No speech was heard"):  # The files hold tones.
        hear(model, CASES / name)
    assert message in capsys.readouterr().err


def test_damage_flags_only_its_row_among_channels(model):
    turns = [{"start": at, "end": at + 2, "text": "Yes."} for at in (2, 9, 15)]
    flags = model.predict(CASES / "damaged-middle-stereo.m4a", turns, "channels")["flags"]
    assert flags.str.contains("media_unreadable").tolist() == [False, True, False]


def test_speech_after_damage_is_heard_at_its_time(model, tmp_path):
    sound = np.concatenate(
        [np.random.default_rng(0).normal(0, 0.01, 160_000), sound_of(CASES / "talk.opus")]
    )
    path = write_media(tmp_path / "a.m4a", sound=sound.astype("f4"))
    content = bytearray(path.read_bytes())
    content[10_000:25_000] = bytes(15_000)
    path.write_bytes(content)
    assert hear(model, path)["start"].tolist() == pytest.approx([10, 14], abs=0.5)


def test_a_long_recording_is_heard_block_by_block_with_progress(model, monkeypatch):
    monkeypatch.setattr(activity, "BLOCK", 9.0)
    monkeypatch.setattr(activity, "SEARCHED", 3.0)
    shares, state, loaded = [], torch.get_rng_state(), model.listener.recogniser(TINY)
    rows = hear(model, MEDIA, progress=shares.append)
    said = dict(zip(rows["text"], rows["speaker"], strict=True))
    words = ["gorgeous", "crossing", "wrong", "stupid", "stops"]
    assert [name for word in words for text, name in said.items() if word in text] == FIRST_FIVE
    assert shares == sorted(shares)
    assert (len(set(shares)) > 3, shares[-1]) == (True, 1)
    assert model.listener.recogniser(TINY) is loaded
    assert torch.equal(torch.get_rng_state(), state)


def test_voices_name_the_speakers_of_a_transcript_that_has_none(model):
    def speakers(transcript, how=None, media=FORMAT_1 / MEDIA.name):
        return model.predict(media, transcript, how)["speaker"].tolist()[:5]

    assert speakers(UNNAMED) == speakers(TURNS, 2) == FIRST_FIVE
    assert speakers([turn | {"media": str(MEDIA)} for turn in UNNAMED], media=None) == FIRST_FIVE
    assert speakers(UNNAMED, 1) == ["Speaker 1"] * 5
    assert speakers(UNNAMED, "none") == [""] * 5


def test_too_few_voices_for_the_given_number_are_noted(model, capsys):
    assert model.predict(MEDIA, UNNAMED[:5], 6)["speaker"].tolist() == FIRST_FIVE
    assert "Only 2 voices were found in" in capsys.readouterr().err


@pytest.mark.parametrize(("chance", "is_noted"), [(0.25, True), (0.01, False)])
def test_a_close_count_is_noted_with_how_to_set_it(model, monkeypatch, capsys, chance, is_noted):
    monkeypatch.setattr(SpeakerCounter, "chances", lambda _, signs: np.full(len(signs), chance))
    assert set(model.predict(MEDIA, UNNAMED)["speaker"]) == {"Speaker 1"}
    notes = capsys.readouterr().err
    assert ("close call: there may be 2" in notes and "--speakers 2" in notes) == is_noted


def test_with_no_voice_encoder_only_a_request_for_speakers_fails(monkeypatch, capsys):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", "")
    offline, turns = package.load(BUNDLE), UNNAMED[:2]
    assert offline.predict(CASES / "talk.opus", turns)["flags"].str.contains("no_speaker").all()
    notes = capsys.readouterr().err
    assert "install --no-deps" in notes and "No matching distribution" in notes
    with pytest.raises(UserError, match="could not fetch"):
        offline.predict(CASES / "talk.opus", turns, "auto")
    assert "Fetching" in notes and "Fetching" not in capsys.readouterr().err


def test_a_row_with_no_words_is_labelled_and_read_back(model, monkeypatch, tmp_path):
    heard = Recognised([Turn(" Fine.", 0.2, 1, flags=("transcribed",))], "en", missed=[(4, 6)])
    monkeypatch.setattr(Recogniser, "recognise", lambda *_: heard)
    hear(model, CASES / "talk.opus").to_csv(tmp_path / "rows.csv", index=False)
    rows = model.predict(tmp_path / "rows.csv")
    assert rows["text"].tolist() == ["Fine.", ""]
    assert {"words_unheard", "no_text"} <= set(rows["flags"][1].split())


def test_another_language_is_said_and_flagged(model, capsys):
    rows = hear(model, CASES / "talk.opus", language="DE-at")
    assert rows["flags"].str.contains("other_language").all()
    assert "2 of 2 turns are in 'de'" in capsys.readouterr().err
    with pytest.raises(UserError, match="does not know the language 'xx'"):
        hear(model, CASES / "talk.opus", language="xx")
