import numpy as np
import pytest

from hgf.data.schema import Clip
from hgf.errors import UserError
from hgf.media.arrays import Media, write_recording
from hgf.media.frames import read_frames
from hgf.media.probe import probe
from hgf.media.sound import read_sounds
from tests.recordings import tone, write_wav


def heard(path):
    return list(read_sounds(path.parent, [Clip(path.name), Clip(path.name, 1.2, 1.9)]))


@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_samples_sound_as_their_file_does(tmp_path, count):
    channels = np.array([tone(2, 44_100, 200 + 90 * n) for n in range(count)])
    expected = heard(write_wav(tmp_path / "a.wav", channels, 44_100))
    whole = (channels * 32767).round().astype(np.int16)
    for media in [
        (whole, 44_100),
        (whole.T.squeeze(), 44_100.0),
        (whole.astype(np.int32) << 16, 44_100),
        (whole / 32768, np.int64(44_100)),
    ]:
        for found, samples in zip(heard(write_recording(media, tmp_path)), expected, strict=True):
            np.testing.assert_allclose(found, samples, atol=1e-6)
    video = Media((whole, 44_100), (np.zeros((4, 8, 8, 3), np.uint8), 2))
    np.testing.assert_allclose(heard(write_recording(video, tmp_path))[0], expected[0], atol=1e-6)


def test_a_tensor_is_taken(tmp_path):
    import torch

    samples = torch.tensor(tone(2), requires_grad=True)
    assert np.array_equal(heard(write_recording((samples, 16_000), tmp_path))[0], tone(2))


def test_frames_keep_their_pixels_and_times(tmp_path):
    frames = np.random.default_rng(0).integers(0, 256, (60, 33, 47, 3), np.uint8)
    path = write_recording(Media(frames=(frames, 29.97)), tmp_path)
    assert probe(path).duration == pytest.approx(60 / 29.97, abs=0.002)
    found = [image for _, image in read_frames(tmp_path, [Clip(path.name, 1, 2)], 2)]
    assert np.array_equal(found, frames[[37, 52], :, :, ::-1])


@pytest.mark.parametrize(
    ("media", "message"),
    [
        (tone(), r"\(samples, rate\)"),
        ((16_000, tone()), "in that order"),
        ((tone(), 16), "16 a second"),
        ((np.zeros((80, 3000)), 16_000), "are not sound"),
        ((np.zeros(0), 16_000), "are not sound"),
        ((tone() * 32768, 16_000), "Scale them"),
        ((np.full(9, np.nan), 16_000), "nan"),
        ((np.zeros(9, np.int64), 16_000), "not int64"),
        (Media(), "neither"),
        (Media(frames=(np.zeros((2, 3, 8, 8), np.uint8), 25)), r"shape \(2, 3, 8, 8\)"),
    ],
)
def test_a_bad_array_is_refused(tmp_path, media, message):
    with pytest.raises(UserError, match=message):
        write_recording(media, tmp_path)
