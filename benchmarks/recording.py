"""A bare recording to a finished page, against the recogniser alone."""

import tempfile
from pathlib import Path

import numpy as np

import hgf
from benchmarks.timing import side_by_side
from hgf.conversation.defaults import WHISPER
from hgf.conversation.options import ReadOptions
from hgf.data.schema import Clip
from hgf.media.arrays import write_recording
from hgf.media.mixing import RATE
from hgf.media.sound import read_sounds
from hgf.writing.file_formats import Format
from hgf.writing.saving import render

EXCERPTS = ("dev00.flac", "trn03.flac")


def measure(data: Path) -> dict[str, float]:
    """A minute of real meetings. Both sides have their networks loaded, and the same settings."""
    model = hgf.load()
    sound = np.concatenate(
        [x for name in EXCERPTS for x in read_sounds(data / "ami", [Clip(name)])]
    )
    with tempfile.TemporaryDirectory() as folder:
        path = write_recording((sound, RATE), Path(folder))
        alone, ours = side_by_side(
            lambda: model.listener.recogniser(WHISPER).recognise(sound),
            lambda: render(model.read_and_label(path, None, ReadOptions()), Format.html, Path()),
            rounds=1,
        )
    return {"recogniser_seconds": alone, "our_seconds": ours, "ratio": ours / alone}
