import cv2
import numpy as np
import pytest

from hgf.corpora.readers.meld import read_meld
from hgf.data.schema import Clip
from hgf.errors import UserError
from hgf.features.audio.is10 import describe_clips
from hgf.features.face_crops import FaceCrops
from hgf.features.visual.densenet import load_network
from hgf.features.visual.detector import locate_model
from hgf.features.visual.extract import FaceFeatures
from hgf.features.visual.faces import crop_speakers
from hgf.features.visual.tracking import Sighting, follow, likeliest_speaker
from hgf.features.visual.yunet import MIN_CONFIDENCE, YuNet
from hgf.media.frames import read_frames
from tests.recordings import greys, write_media


def crop_speaker(folder, clip, fps, model):
    return crop_speakers(folder, [clip], fps, model)[0]


def sighting(frame, x, colour=0, mouth=0):
    aligned = np.zeros((48, 48), np.uint8)
    aligned[32:44] = mouth
    colours = np.eye(8, dtype="f4")[colour]
    return Sighting(frame, np.array([x, 100.0]), 80.0, aligned, aligned, colours)


def test_tracks_follow_movement_and_end_at_a_cut():
    frames = [[sighting(0, 100), sighting(0, 300)], [sighting(1, 310), sighting(1, 120)]]
    frames += [[], [sighting(3, 130)], [sighting(4, 130, colour=1)]]
    paths = [[seen.centre[0] for seen in track] for track in follow(frames)]
    assert paths == [[100, 120, 130], [300, 310], [130]]


def test_the_face_whose_mouth_moves_is_the_speaker():
    frames = [[sighting(n, 100), sighting(n, 300, mouth=40 * (n % 2))] for n in range(4)]
    assert likeliest_speaker(follow(frames))[0].centre[0] == 300


def test_a_face_box_needs_no_detector(tmp_path):
    image = np.zeros((96, 192), np.uint8)
    image[:, 96:] = 200
    write_media(tmp_path / "a.mp4", [image] * 10)
    result = crop_speaker(tmp_path, Clip("a.mp4", face=(0.6, 0.2, 0.3, 0.6)), 3, model=None)
    assert (result.values.shape, result.flags) == ((3, 48, 48), [])
    assert result.values.min() > 190


def test_a_clip_without_a_face_is_masked(tmp_path, detector):
    write_media(tmp_path / "a.mp4", greys(*[120] * 10))
    result = crop_speaker(tmp_path, Clip("a.mp4"), 3, locate_model())
    assert (result.values, result.flags) == (None, ["no_face"])


@pytest.mark.parametrize("size", [(640, 360), (499, 333), (1, 1)])
def test_the_detector_finds_what_opencvs_own_does(real_data, detector, size):
    ours = YuNet(detector)
    theirs = cv2.FaceDetectorYN.create(str(detector), "", size, MIN_CONFIDENCE)
    counts = []
    for _, frame in read_frames(
        real_data / "meld/dev_splits_complete", [Clip("dia29_utt1.mp4")], 3
    ):
        found = theirs.detect(image := cv2.resize(frame, size, interpolation=cv2.INTER_AREA))[1]
        expected = np.zeros((0, 14)) if found is None else found[:, :14]
        np.testing.assert_allclose(ours.faces(image), expected, atol=1e-3)
        counts.append(len(expected))
    assert (max(counts) > 1) == (size != (1, 1))


def test_several_faces_are_flagged_unless_a_region_picks_one(real_data, detector):
    folder, name = real_data / "meld/dev_splits_complete", "dia29_utt1.mp4"
    both = crop_speaker(folder, Clip(name), 3, detector)
    right = crop_speaker(folder, Clip(name, region=(0.5, 0, 0.5, 1)), 3, detector)
    assert (both.flags, right.flags) == (["face_guessed"], [])
    # The speaker stands on the right.
    assert cv2.matchTemplate(both.values[0], right.values[0], cv2.TM_CCOEFF_NORMED).item() > 0.8


def test_another_file_is_not_taken_for_the_detector(tmp_path, monkeypatch):
    (tmp_path / "model.onnx").write_text("version https://git-lfs")
    monkeypatch.setenv("HGF_FACE_DETECTOR", str(tmp_path / "model.onnx"))
    with pytest.raises(UserError, match="SHA-256"):
        locate_model()


def test_the_feature_is_the_mean_over_faces(tmp_path):
    faces = np.random.default_rng(0).integers(0, 256, (3, 48, 48), np.uint8)
    FaceCrops({"one": faces[:1], "two": faces[1:]}, {"none": ["no_face"]}).write(tmp_path / "crops")
    vectors = FaceFeatures(FaceFeatures.Settings()).embed(FaceCrops.read(tmp_path / "crops"))
    each = load_network().embed_all(faces).numpy()
    np.testing.assert_allclose(vectors.by_key["two"], each[1:].mean(0), atol=1e-4)
    assert vectors.flags == {"none": ["no_face"]}


def test_real_meld_clips_give_finite_features(real_data, detector):
    corpus = read_meld(real_data / "meld")
    rows = [u for u in corpus.utterances if u.video]
    crops = {u.key: crop_speaker(corpus.folder, u.video, 3, detector).values for u in rows}
    visual = np.stack(
        [*FaceFeatures(FaceFeatures.Settings()).embed(FaceCrops(crops)).by_key.values()]
    )
    audio = np.stack([describe_clips(corpus.folder, [u.audio])[0].values for u in rows])
    assert (visual.shape, audio.shape) == ((11, 342), (11, 1582))
    assert np.isfinite(visual).all()
    assert np.isfinite(audio).all()


def test_a_failed_download_gives_a_plain_message(monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError("The connection was reset\nA long trace")

    monkeypatch.delenv("HGF_FACE_DETECTOR", raising=False)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(UserError, match=r"face detector: The connection was reset\nGet .*HGF_FACE"):
        locate_model()
