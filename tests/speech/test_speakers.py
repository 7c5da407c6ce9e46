import tracemalloc

import numpy as np
import pytest

from benchmarks.composed import sound_of
from benchmarks.speakers import Sample, clips_of, confusion, spliced, turn_error, turn_windows
from hgf.speech.activity import cut_at_turns
from hgf.speech.online_diarisation import KnownVoices
from hgf.speech.speakers import diarise, who_spoke
from hgf.speech.voices import Windows, unit
from hgf.transcripts.rttm import Speech, read_rttm


def sample_of(path):
    return Sample(path.stem, sound_of(path), read_rttm(path.with_suffix(".rttm"), path.stem))


def test_speech_is_cut_at_the_edges_of_turns_and_left_out_between_them():
    assert cut_at_turns([(0, 5), (6, 9)], [(0.05, 2), (2, 4), (8, 20)]) == [
        (0.05, 2),
        (2, 4),
        (8, 9),
    ]


def test_hours_of_windows_need_bounded_memory():
    random = np.random.default_rng(0)
    count = 18_000
    who = np.arange(count) // 20 % 3
    vectors = unit(random.random((3, 256))[who] + random.normal(0, 0.2, (count, 256))).astype("f4")
    edges = 0.6 * np.arange(count + 1)
    windows = Windows(edges[:-1], edges[1:], vectors, vectors[:, :40])
    tracemalloc.start()
    speech = who_spoke(windows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [part.speaker for part in speech] == [f"Speaker {n % 3 + 1}" for n in range(900)]
    assert peak < 150e6  # To compare every pair would take 1,300 MB.


@pytest.mark.parametrize("name", ["woz_SNG0072", "woz_SNG1640", "hv_0002f70f"])
def test_the_two_sides_of_a_real_call_are_told_apart(encoder, real_data, name):
    call = sample_of(real_data / f"calls/{name}.opus")
    windows = turn_windows(encoder, call)
    assert diarise(windows).count == 2
    assert turn_error(call.truth, windows) <= 0.1


def test_a_given_number_does_not_split_one_voice(encoder, real_data):
    windows = encoder.windows(sound_of(real_data / "monologues/mono_19_F.opus"))
    assert [diarise(windows, count).count for count in (None, 2, 4)] == [1, 1, 1]


def test_a_real_meeting_of_two(encoder, real_data):
    found = who_spoke(encoder.windows(sound_of(real_data / "ami/dev00.flac")))
    assert confusion(read_rttm(real_data / "ami/speakers.rttm", "dev00"), found) <= 0.12


@pytest.mark.parametrize("actors", [[13], [13, 15], [22, 24], [18, 19, 20, 21]])
def test_calm_actors_are_counted_and_told_apart(encoder, real_data, actors):
    turns = [clips_of(real_data, actor, "0[12]")[n] for n in range(0, 12, 2) for actor in actors]
    talk = spliced("actors", [path.parent.name for path in turns], turns)
    found = who_spoke(encoder.windows(talk.sound))
    assert len({part.speaker for part in found}) == len(actors)
    assert confusion(talk.truth, found) <= 0.1


def test_voices_that_are_very_alike_are_told_apart_given_their_number(encoder, real_data):
    turns = [clips_of(real_data, a, "0[12]")[n] for n in range(0, 12, 2) for a in (14, 16, 17)]
    talk = spliced("actors", [path.parent.name for path in turns], turns)
    assert confusion(talk.truth, who_spoke(encoder.windows(talk.sound), 3)) <= 0.1


def test_a_real_call_is_told_apart_as_it_comes(encoder, real_data):
    call = sample_of(real_data / "calls/woz_SNG0480.opus")
    voices = KnownVoices(encoder, None)
    found: list[Speech] = []
    for part in call.truth:
        sound = call.sound[round(part.start * 16_000) : round(part.end * 16_000)]
        found += voices.speech_in(sound, part.start)
    assert confusion(call.truth, found) <= 0.15


def test_a_turns_vector_is_nearest_its_own_speakers(encoder, real_data):
    one, again, other = (
        encoder.embed(sound_of(clips_of(real_data, actor, "02")[n]))
        for actor, n in [(13, 0), (13, 7), (15, 0)]
    )
    assert one @ again > one @ other
    assert encoder.embed(np.zeros(16_000)) is None
