import tracemalloc

import numpy as np
import pytest

from benchmarks.speakers import clips_of, confusion, sound_of
from hgf.compute.cache import cache_folder
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.media.mixing import Piece
from hgf.speech import activity, conversion
from hgf.speech.speakers import who_spoke
from hgf.speech.turns import turns_of
from hgf.speech.voices import VoiceEncoder, Windows, unit
from hgf.transcripts.rttm import Speech, read_rttm
from tests.recordings import CASES


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HGF_CACHE", str(tmp_path_factory.mktemp("cache")))
        return VoiceEncoder()


def words(*texts):
    return [Turn(text, n / 2, (n + 1) / 2) for n, text in enumerate(texts)]


def test_a_sentence_is_cut_where_the_speaker_changes_but_not_for_one_stray_word():
    said = words(" So", " I", " went", " oh", " did", " you?", " Yes", " well", "-known", " too.")
    speech = [Speech("A", 0, 1.5), Speech("B", 1.5, 3.4), Speech("A", 3.4, 5)]
    assert [(t.speaker, t.start, t.text) for t in turns_of(said, speech)] == [
        ("A", 0, "So I went"),
        ("B", 1.5, "oh did you?"),
        ("A", 3, "Yes well-known too."),
    ]
    assert [turn.text for turn in turns_of(words("你", "好。", "再", "见"))] == ["你好。", "再见"]


def test_quiet_speech_is_found():
    talk = sound_of(CASES / "talk.opus")
    loud, quiet = (np.ravel(activity.speech_spans(talk * gain, 0.5)) for gain in (1, 0.003))
    assert quiet == pytest.approx(loud, abs=0.15)


def test_blocks_lose_nothing_and_are_cut_in_pauses(monkeypatch):
    monkeypatch.setattr(activity, "BLOCK", 13.0)
    monkeypatch.setattr(activity, "SEARCHED", 3.0)
    talk = sound_of(CASES / "talk.opus")
    *first, last = activity.blocks(Piece(start, talk) for start in (0, 8, 17, 9000))
    assert 11 < first[0].end < 12.4
    joined = np.concatenate([block.samples for block in first])
    assert np.array_equal(joined, np.concatenate([talk, talk, np.zeros(16_000), talk]))
    assert last.start == 9000


def test_hours_of_windows_need_bounded_memory():
    random, count = np.random.default_rng(0), 30_000
    who = np.arange(count) // 20 % 3
    vectors = unit(random.random((3, 256))[who] + random.normal(0, 0.2, (count, 256))).astype("f4")
    edges = 0.4 * np.arange(count + 1)
    tracemalloc.start()
    speech = who_spoke(Windows(edges[:-1], edges[1:], np.zeros(count), vectors))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [part.speaker for part in speech] == [f"Speaker {n % 3 + 1}" for n in range(1500)]
    assert peak < 5 * vectors.nbytes


def test_a_real_meeting_of_two(encoder, real_data):
    found = who_spoke(encoder.windows(sound_of(real_data / "ami/dev00.flac")))
    assert confusion(read_rttm(real_data / "ami/speakers.rttm", "dev00"), found) <= 0.1


@pytest.mark.parametrize("actors", [[13], [13, 15], [14, 16, 17], [18, 19, 20, 21]])
def test_calm_actors_are_counted_and_told_apart(encoder, real_data, actors):
    turns = [clips_of(real_data, actor, "0[12]")[n] for n in range(0, 12, 2) for actor in actors]
    sounds = [sound_of(path) for path in turns]
    edges = np.cumsum([0, *map(len, sounds)]) / 16_000
    truth = [Speech(path.parent.name, *edges[n : n + 2]) for n, path in enumerate(turns)]
    found = who_spoke(encoder.windows(np.concatenate(sounds)))
    assert len({part.speaker for part in found}) == len(actors)
    assert confusion(truth, found) <= 0.1


def test_a_turns_vector_is_nearest_its_own_speakers(encoder, real_data):
    one, again, other = (
        encoder.embed(sound_of(clips_of(real_data, actor, "02")[n]))
        for actor, n in [(13, 0), (13, 7), (15, 0)]
    )
    assert one @ again > one @ other
    assert encoder.embed(np.zeros(16_000)) is None


def test_a_conversion_is_made_again_only_if_it_is_damaged_or_its_folder_changes(
    tmp_path, monkeypatch
):
    made = []
    monkeypatch.setattr(conversion, "_convert", lambda name: made.append(name) or {"a": b"12345"})
    (tmp_path / "config.json").write_text("{}")
    assert [conversion.converted_files(str(tmp_path)) for _ in range(2)] == [{"a": b"12345"}] * 2
    assert len(made) == 1
    [entry] = cache_folder("recognisers").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"12345", b"12x45"))
    assert (conversion.converted_files(str(tmp_path)), len(made)) == ({"a": b"12345"}, 2)
    (tmp_path / "config.json").write_text("{ }")
    conversion.converted_files(str(tmp_path))
    assert len(made) == 3


def test_a_model_that_is_not_whisper_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(UserError, match="it is a bert model"):
        conversion.converted_files(str(tmp_path))
