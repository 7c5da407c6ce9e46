"""The INTERSPEECH 2010 paralinguistic set: 1,582 openSMILE functionals of an utterance."""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from hgf.compute.versions import versions
from hgf.data.schema import Clip, Utterance
from hgf.errors import importing
from hgf.features.clips import ClipResult, ClipWork, extract_clips
from hgf.features.extractor import Extractor
from hgf.media.sound import RATE, read_sounds, sound_fault
from hgf.vectors import Vectors

WIDTH = 1582
LIBRARIES = ("opensmile", "av")
_ONE_AT_A_TIME = threading.Lock()  # A Dask worker may have threads; openSMILE has global state.


class IS10(Extractor):
    def extract(self, utterances: Sequence[Utterance]) -> Vectors:
        job = ClipWork("audio", describe_clips, {}, __name__, LIBRARIES)
        clips = {utterance.key: utterance.audio for utterance in utterances if utterance.audio}
        return Vectors(WIDTH, *extract_clips(job, clips, self.disk_cache))

    def origin(self) -> dict[str, Any]:
        return {"settings": {"extractor": "is10"}, "versions": versions(*LIBRARIES)}


def describe_clips(folder: Path, clips: Sequence[Clip]) -> list[ClipResult]:
    return [_describe(samples) for samples in read_sounds(folder, clips)]


def _describe(samples: np.ndarray) -> ClipResult:
    if fault := sound_fault(samples):
        return ClipResult(None, [fault])
    with _ONE_AT_A_TIME:
        values = _smile()(samples, RATE).reshape(WIDTH).astype(np.float32)
    return ClipResult(values) if np.isfinite(values).all() else ClipResult(None, ["audio_invalid"])


@cache
def _smile() -> Any:
    with importing("audio.extractor is10 (openSMILE)"):
        import opensmile

        return opensmile.Smile(opensmile.FeatureSet.IS10, opensmile.FeatureLevel.Functionals)
