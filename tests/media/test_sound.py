import gc

import numpy as np
import psutil
import pytest

from hgf.data.schema import Clip
from hgf.media.container import UnreadableMedia
from hgf.media.probe import probe
from hgf.media.sound import read_sounds
from tests.recordings import greys, tone, write_media, write_wav


def read(path, **where):
    [samples] = read_sounds(path.parent, [Clip(path.name, **where)])
    return samples


@pytest.mark.parametrize(("count", "speaking"), [(1, [0]), (2, [0, 1]), (6, [2]), (6, [0, 1])])
def test_speech_keeps_its_level_in_any_layout(tmp_path, count, speaking):
    channels = np.zeros((count, 16_000))
    channels[speaking] = tone()
    np.testing.assert_allclose(read(write_wav(tmp_path / "a.wav", channels)), tone(), atol=1e-4)


def test_the_centre_of_compressed_surround_is_heard_and_the_bass_channel_is_not(tmp_path):
    channels = np.zeros((6, 16_000), "f4")
    channels[2], channels[3] = tone(), tone(pitch=50)
    samples = read(write_media(tmp_path / "a.mp4", sound=channels, layout="5.1"))
    assert np.abs(samples[2000:14_000] - tone()[2000:14_000]).mean() < 0.01


def test_a_named_channel_is_read_alone(tmp_path):
    path = write_wav(tmp_path / "a.wav", [tone(), tone(pitch=500)])
    np.testing.assert_allclose(read(path, channel=1), tone(pitch=500), atol=1e-4)


@pytest.mark.parametrize("rate", [8000, 44_100, 48_000])
def test_any_rate_becomes_16_khz(tmp_path, rate):
    samples = read(write_wav(tmp_path / "a.wav", tone(rate=rate), rate))
    assert len(samples) == 16_000
    np.testing.assert_allclose(samples[100:-100], tone()[100:-100], atol=2e-3)


def test_samples_past_full_scale_are_limited(tmp_path):
    samples = read(write_media(tmp_path / "a.wav", sound=tone(level=1.5), codec="pcm_f32le"))
    assert (samples * 32768).astype(np.int16).max() == 32767
    assert np.array_equal(np.sign((samples * 32768).astype(np.int16)[1:30]), np.ones(29))


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.mp4", "aac"), ("a.mp3", "mp3")],
)
def test_a_span_is_the_same_stretch_of_the_whole(tmp_path, name, codec):
    sweep = tone(8) * np.linspace(0, 2, 8 * 16_000, dtype="f4")
    path = write_media(tmp_path / name, sound=sweep, codec=codec)
    assert np.abs(read(path, start=5.25, end=6.5) - read(path)[84_000:104_000]).max() < 0.01


def test_only_the_first_minute_is_read(tmp_path):
    assert len(read(write_wav(tmp_path / "a.wav", tone(305)), start=2)) == 60 * 16_000


def test_a_file_without_sound_says_so(tmp_path):
    with pytest.raises(UnreadableMedia, match="no sound"):
        read(write_media(tmp_path / "a.mp4", greys(9, 9)))


def test_a_playlist_is_not_followed(tmp_path):
    write_wav(tmp_path / "a.wav", tone())
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.wav\n")
    assert "playlist" in probe(tmp_path / "list.mp4").audio_fault


def test_a_name_like_a_protocol_is_a_file(tmp_path):
    assert len(read(write_wav(tmp_path / "pipe:a.wav", tone()))) == 16_000


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.ts", "aac"), ("a.mp3", "mp3"), ("a.flac", "flac")]
)
def test_a_clip_has_the_same_bytes_whatever_is_read_before_it(tmp_path, name, codec):
    noise = np.random.default_rng(0).normal(0, 0.1, 12 * 16_000).astype("f4")
    path = write_media(tmp_path / name, sound=noise, codec=codec)
    spans = [(0, 2), (1.5, 4), (9, 11), (3, 5), (0.2, 1), (11, 30)]
    together = read_sounds(tmp_path, [Clip(name, *span) for span in spans])
    whole = read(path)
    for samples, (start, end) in zip(together, spans, strict=True):
        assert np.array_equal(samples, read(path, start=start, end=end))
        expected = whole[int(start * 16_000) : int(end * 16_000)]
        assert np.corrcoef(samples, expected)[0, 1] > 0.8


def test_clips_leave_no_threads_behind_while_the_collector_rests(tmp_path):
    path, counts = write_wav(tmp_path / "a.wav", np.stack([tone(), tone()])), []
    gc.disable()
    try:
        for _ in range(40):
            read(path)
            counts.append(psutil.Process().num_threads())
    finally:
        gc.enable()
    assert counts[-1] <= counts[2]
