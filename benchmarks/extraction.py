"""Audio, faces and visual on MELD's real 720p clips: against decoding, and with two workers."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import av

from benchmarks.timing import side_by_side
from hgf.compute.runtime import own_process
from hgf.corpora.readers.meld import read_meld
from hgf.data.schema import Clip, Utterance
from hgf.data.store import file_digest
from hgf.features.audio.is10 import IS10
from hgf.features.cache import Cache
from hgf.features.face_crops import FaceCrops
from hgf.features.registry import FacesSettings
from hgf.features.visual.extract import FaceFeatures
from hgf.features.visual.faces import extract_faces

CLIPS, COPIES, ROUNDS = 11, 4, 3


def against_decoding(data: Path) -> dict[str, float]:
    own_process()  # As each stage does
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = _copy_clips(data, folder, copies=1)
        decoding, extracting = side_by_side(
            lambda: [_decode(path) for path in folder.glob("*.mp4")],
            lambda: FaceFeatures(FaceFeatures.Settings()).embed(_audio_and_faces(rows, workers=1)),
            rounds=2 * ROUNDS + 1,
        )
    return {"decode_seconds": decoding, "our_seconds": extracting, "ratio": extracting / decoding}


def with_two_workers(data: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = _copy_clips(data, folder, COPIES)
        one, two = side_by_side(
            lambda: _audio_and_faces(rows, workers=1),
            lambda: _audio_and_faces(rows, workers=2),
            rounds=ROUNDS,
        )
    return {"one_seconds": one, "two_seconds": two, "ratio": one / two}


def write_distinct_copy(source: Path, copy: Path) -> None:
    """The same mp4 with another hash, so that the cache takes it for another file."""
    shutil.copyfile(source, copy)
    with copy.open("ab") as file:
        file.write((8 + len(copy.name)).to_bytes(4) + b"free" + copy.name.encode())


def _copy_clips(data: Path, folder: Path, copies: int) -> list[Utterance]:
    corpus = read_meld(data / "meld")
    filmed = [(u, corpus.folder / u.video.path) for u in corpus.utterances if u.video][:CLIPS]
    rows = []
    for number, (utterance, source) in enumerate(filmed * copies):
        write_distinct_copy(source, path := folder / f"{number}.mp4")
        clip = Clip(str(path), digest=file_digest(path))
        rows.append(replace(utterance, id=str(number), audio=clip, video=clip))
    return rows


def _decode(path: Path) -> int:
    """Every frame of picture and sound, on one core, converted to nothing."""
    with av.open(path) as file:
        file.streams.video[0].thread_count = 1
        return sum(1 for _ in file.decode(video=0, audio=0))


def _audio_and_faces(rows: Sequence[Utterance], workers: int) -> FaceCrops:
    """As the stages run them, into an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(HGF_CACHE=cache, HGF_WORKERS=str(workers))
        audio = IS10(IS10.Settings())
        audio.disk_cache = Cache()
        audio.extract(rows)
        return extract_faces(rows, FacesSettings().fps, Cache())
