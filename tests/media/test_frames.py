import av
import numpy as np
import pytest

from hgf.data.schema import Clip
from hgf.media import frames
from hgf.media.frames import read_frames
from hgf.media.probe import probe
from tests.recordings import greys, tone, write_media


def read(path, fps, **where):
    return [image for _, image in read_frames(path.parent, [Clip(path.name, **where)], fps)]


def levels(images):
    return [round(image.mean() / 5) * 5 for image in images]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_span_gives_the_frames_on_show_at_even_times(tmp_path, suffix):
    path = write_media(tmp_path / f"a.{suffix}", greys(*range(0, 250, 5)))
    assert levels(read(path, 2, start=2.5, end=4)) == [135, 160, 185]


def test_a_varying_frame_rate_follows_presentation_times(tmp_path):
    times = [0, 0.1, 0.2, 0.3, 2.0, 2.1, 3.4, 3.9]
    path = write_media(tmp_path / "a.mp4", greys(*range(20, 180, 20)), times)
    assert levels(read(path, 1)) == [80, 120, 140]
    assert levels(read(path, 1, start=1, end=1.9)) == [80]


def test_a_very_short_clip_gives_one_frame(tmp_path):
    assert levels(read(write_media(tmp_path / "a.mp4", greys(100)), 3)) == [100]


def test_a_span_past_the_end_gives_none(tmp_path):
    assert read(write_media(tmp_path / "a.mp4", greys(100, 100)), 3, start=5) == []


def test_only_the_first_minute_is_read(tmp_path):
    path = write_media(tmp_path / "a.mp4", greys(*[50] * 100), times=list(range(100)))
    assert len(read(path, 1)) == 60


@pytest.mark.parametrize(("degrees", "corner"), [(90, (-1, 0)), (-90, (0, -1)), (180, (-1, -1))])
def test_rotation_metadata_turns_the_frame(tmp_path, degrees, corner):
    image = np.zeros((48, 64), np.uint8)
    image[:16, :16] = 255
    [turned] = read(write_media(tmp_path / "a.mp4", [image], rotation=degrees), 3)
    assert turned.shape[:2] == ((48, 64) if degrees == 180 else (64, 48))
    assert turned[corner].min() > 200


def drifting(count):
    texture = np.kron(np.random.default_rng(0).integers(0, 256, (6, 40)), np.ones((8, 8)))
    return [np.uint8(texture[:, n : n + 64]) for n in range(count)]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize("gaps", [[0.1], [0.1, 0.1, 0.7, 0.2, 0.1]], ids=["steady", "varying"])
def test_skipping_unseen_frames_changes_no_picture(tmp_path, monkeypatch, suffix, gaps):
    times = np.resize(gaps, 90).cumsum().round(1).tolist()
    path = write_media(tmp_path / f"a.{suffix}", drifting(90), times)
    spans = [(None, None), (2.03, 6.5), *((n / 7, n / 7 + 0.05) for n in range(1, 50, 6))]
    clips = [Clip(path.name, *span) for span in spans]
    with av.open(path) as file:
        assert len(list(frames.decode_around(file, file.streams.video[0], [1.0, 4.0]))) < 75
    found = list(read_frames(tmp_path, clips, 0.7))
    monkeypatch.setattr(frames, "decode_around", lambda file, stream, _: file.decode(stream))
    np.testing.assert_equal(found, list(read_frames(tmp_path, clips, 0.7)))


def test_skipping_changes_no_picture_of_a_real_clip(real_data, monkeypatch):
    path = real_data / "meld/dev_splits_complete/dia29_utt7.mp4"
    found = read(path, 3)
    monkeypatch.setattr(frames, "decode_around", lambda file, stream, _: file.decode(stream))
    np.testing.assert_equal(found, read(path, 3))


def test_cover_art_is_no_video(tmp_path):
    found = probe(write_media(tmp_path / "a.mp3", greys(90), sound=tone(), codec="mp3", cover=True))
    assert (found.channels, found.has_video) == (1, False)


def test_clips_of_one_file_share_one_pass_and_get_their_own_frames(tmp_path, monkeypatch):
    path = write_media(tmp_path / "a.mp4", greys(*range(0, 250, 5)), times=list(range(0, 100, 2)))
    spans = [(20, 31), (0, 6), (3, 23), (3.1, 3.2), (90, 95), (98, 140), (150, 160)]
    alone = [levels(read(path, 0.5, start=start, end=end)) for start, end in spans]
    opened, open_media = [], frames.open_media
    monkeypatch.setattr(frames, "open_media", lambda path: opened.append(path) or open_media(path))
    together = list(read_frames(tmp_path, [Clip(path.name, *span) for span in spans], 0.5))
    assert [levels(image for n, image in together if n == k) for k in range(len(spans))] == alone
    assert [len(found) for found in alone] == [5, 3, 10, 1, 2, 1, 0]
    assert len(opened) == 1
