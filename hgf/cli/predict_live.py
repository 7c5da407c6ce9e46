"""`hgf predict --live`."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd

from hgf.conversation.channels import CHANNELS, TRACKS
from hgf.conversation.from_stream import stream_turns
from hgf.conversation.options import ReadOptions
from hgf.errors import UserError
from hgf.inference.predictor import load
from hgf.media.mixing import RATE
from hgf.media.pipe import HINT, read_pipe
from hgf.results.result import records


def predict_live(model: Path | None, trust_code: bool, options: ReadOptions) -> None:
    if sys.stdin.isatty():
        raise UserError(f"--live reads sound from standard input. {HINT}")
    if options.speakers == TRACKS or isinstance(options.speakers, Path):
        raise UserError("With --live, --speakers is a number, auto, none or channels.")
    # Unbuffered, since a buffer would hold sound back until it is full
    source = open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)  # noqa: SIM115
    chunks = read_pipe(source, apart=options.speakers == CHANNELS)

    with suppress(KeyboardInterrupt, BrokenPipeError):
        predictor = load(model, trust_code)
        predictor.warm_up()
        conversation = predictor.live()
        for turn, sound in stream_turns(chunks, options, predictor.listener):
            row = conversation.add_turn(turn, (sound, RATE) if len(sound) else None)
            print(json.dumps(records(pd.DataFrame([row]))[0]), flush=True)
