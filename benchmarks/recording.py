"""A bare recording to a finished page, against faster-whisper alone at its fastest."""

import tempfile
from pathlib import Path

import hgf
from benchmarks.composed import sound_of
from benchmarks.recognition import said_in, word_errors, words_of
from benchmarks.timing import side_by_side
from hgf.conversation.defaults import WHISPER
from hgf.conversation.options import ReadOptions
from hgf.media.arrays import write_recording
from hgf.media.mixing import RATE
from hgf.writing.file_formats import Format
from hgf.writing.saving import render

LENGTH = 300  # Seconds


def measure(data: Path, whisper: str = WHISPER) -> dict[str, float]:
    """Five minutes of a real call. Both sides share one loaded Whisper, and find the language.

    The baseline is batched, greedy and int8, with word times.
    """
    from faster_whisper import BatchedInferencePipeline

    model = hgf.load()
    model.warm_up()
    model.listener.voices.embed(sound_of(data / "ami/dev00.flac"))
    batched = BatchedInferencePipeline(model.listener.recogniser(whisper).whisper.model)
    sound = sound_of(data / "calls/gecko.opus")[: LENGTH * RATE]
    texts: dict[str, str] = {}

    def baseline() -> None:
        segments, _ = batched.transcribe(str(path), beam_size=1, word_timestamps=True)
        texts["baseline"] = " ".join(segment.text for segment in segments)

    def ours() -> None:
        result = model.read_and_label(path, None, ReadOptions(whisper=whisper))
        render(result, Format.html, Path())
        texts["our"] = " ".join(turn.text for turn in result.conversation.turns)

    with tempfile.TemporaryDirectory() as folder:
        path = write_recording((sound, RATE), Path(folder))
        theirs, own = side_by_side(baseline, ours, rounds=1, warm_up=False)
    said = said_in(data, LENGTH)
    errors = {f"{side}_word_errors": word_errors(said, words_of(texts[side])) for side in texts}
    return {"baseline_seconds": theirs, "our_seconds": own, **errors, "ratio": theirs / own}
