"""Sound sits where a player plays it. In the tone files, second n is a tone of 300 + 25n Hz."""

import av
import numpy as np
import pytest

from hgf.data.schema import Clip
from hgf.media import sound
from hgf.media.container import UnreadableMedia
from hgf.media.frames import read_frames
from hgf.media.probe import Track, probe
from hgf.media.sound import read_sounds, sound_fault, stream_sound
from tests.recordings import CASES, tone, write_media, write_wav


def read(name, start=None, end=None, channel=None):
    [samples] = read_sounds(CASES, [Clip(str(name), start, end, channel)])
    return samples


def streamed(name):
    pieces = list(stream_sound(CASES / name))
    whole = np.zeros(round(pieces[-1].end * 16_000) + 1)
    for start, samples in pieces:
        whole[round(start * 16_000) :][: len(samples)] = samples
    return whole


def tones(samples):
    """Each whole second's tone; None for silence."""
    seconds = samples[: len(samples) // 16_000 * 16_000].reshape(-1, 16_000)[:, 4000:12_000]
    peaks = 2 * np.abs(np.fft.rfft(seconds)).argmax(axis=1)
    return [round((p - 300) / 25) if s.any() else None for p, s in zip(peaks, seconds, strict=True)]


@pytest.mark.parametrize(
    ("name", "start", "expected"),
    [
        ("timestamp-gap-10-to-20.webm", 8, [8, 9, None, None, None]),
        ("timestamp-gap-10-to-20.webm", 13, [None, None]),
        ("timestamp-gap-10-to-20.webm", 18, [None, None, 20, 21]),
        ("adpcm-wrong-second.wav", 4, [4, 5, 6]),
        ("default-track-is-second.mkv", 2, [2, 3, 4]),
    ],
)
def test_a_clip_and_the_whole_hold_the_tones_of_their_time(name, start, expected):
    end = start + len(expected)
    assert tones(read(name, start, end)) == tones(streamed(name))[start:end] == expected


@pytest.mark.parametrize("name", ["program-stream.mpg", "early-clip.ts"])
def test_a_clip_of_a_broadcast_is_the_same_stretch_of_the_whole(name):
    whole = streamed(name)
    for start in (0.25, 1, 4.5, 8.25, 12):
        expected = whole[round(start * 16_000) :][:32_000]
        assert np.corrcoef(read(name, start, start + 2), expected)[0, 1] > 0.8


def test_a_wav_with_a_wrong_byte_rate_is_read_in_any_order(tmp_path):
    starts = [20, 21, 3, 27]
    clips = [Clip("adpcm-wrong-second.wav", start, start + 1) for start in starts]
    assert [tones(samples)[0] for samples in read_sounds(CASES, clips)] == starts
    path = write_wav(
        tmp_path / "a.wav", np.concatenate([tone(pitch=300 + 25 * n) for n in range(9)])
    )
    path.write_bytes(path.read_bytes().replace((32_000).to_bytes(4, "little"), b"\0\x20\0\0", 1))
    assert (tones(read(path, 5, 7)), probe(path).duration) == ([5, 6], 9)


def test_before_a_late_start_there_is_silence():
    assert sound_fault(read("sound-starts-late.webm", 4, 7)) == "audio_silent"
    samples = read("sound-starts-late.webm", 7, 13)
    assert len(samples) == 6 * 16_000
    assert np.flatnonzero(samples)[0] / 16_000 == pytest.approx(3, abs=0.05)


def test_opposite_channels_do_not_cancel():
    left = read("opposite-phase.flac", channel=0)
    np.testing.assert_allclose(read("opposite-phase.flac"), left, atol=1e-4)


def test_channels_are_counted_on_from_the_default_track():
    assert probe(CASES / "default-track-is-second.mkv").tracks == (Track(1, 1), Track(0, 1))
    assert tones(read("default-track-is-second.mkv", 2, 5, channel=0)) == [2, 3, 4]
    assert tones(read("default-track-is-second.mkv", 2, 5, channel=1)) != [2, 3, 4]


def test_an_early_clip_of_a_transport_stream_has_frames():
    assert len(list(read_frames(CASES, [Clip("early-clip.ts", 0.3, 2.3)], 2))) == 4


def test_a_guessed_length_is_counted():
    assert probe(CASES / "vbr-no-header-90s.mp3").duration == pytest.approx(90, abs=0.1)
    assert len(read("vbr-no-header-90s.mp3", 85, 88)) == 3 * 16_000


@pytest.mark.parametrize(
    ("name", "damaged", "end"),
    [("damaged-middle-stereo.m4a", 10.3, 20), ("truncated-download.m4a", 13.05, 13.05)],
)
def test_damage_costs_only_what_it_touches(name, damaged, end):
    times = []
    *_, last = stream_sound(CASES / name, on_damage=times.append)
    assert (times[0], last.end) == pytest.approx((damaged, end), abs=0.05)
    assert len(read(name, damaged - 2.1, damaged - 0.1)) == 2 * 16_000
    with pytest.raises(UnreadableMedia):
        read(name, damaged - 1, damaged + 1)


def test_a_webm_with_no_index_or_length_is_opened_once(tmp_path, monkeypatch):
    rising = np.concatenate([tone(pitch=300 + 25 * n) for n in range(20)])
    indexed = write_media(tmp_path / "a.webm", sound=rising, codec="libopus")
    path = tmp_path / "live.webm"
    with av.open(indexed) as source, av.open(path, "w", options={"live": "1"}) as copy:
        stream = copy.add_stream_from_template(source.streams.audio[0])
        for packet in (packet for packet in source.demux() if packet.size):
            packet.stream = stream
            copy.mux(packet)
    assert probe(path).duration == pytest.approx(20, abs=0.1)
    starts = [2, 17, 5, 11]
    alone = [read(path, start, start + 1) for start in starts]
    opened, open_media = [], sound.open_media
    monkeypatch.setattr(sound, "open_media", lambda path: opened.append(path) or open_media(path))
    together = list(read_sounds(tmp_path, [Clip(path.name, at, at + 1) for at in starts]))
    assert ([tones(samples)[0] for samples in together], len(opened)) == (starts, 1)
    np.testing.assert_equal(together, alone)
