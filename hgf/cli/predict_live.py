"""`hgf predict --live`."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd

from hgf.conversation.channels import CHANNELS, TRACKS
from hgf.conversation.options import Request
from hgf.errors import UserError
from hgf.inference.predictor import load
from hgf.inference.stream import follow
from hgf.media.pipe import HINT, read_pipe
from hgf.results.writing import records


def predict_live(model: Path, trust_code: bool, request: Request) -> None:
    if sys.stdin.isatty():
        raise UserError(f"--live reads sound from standard input. {HINT}")
    if request.speakers == TRACKS or isinstance(request.speakers, Path):
        raise UserError("With --live, --speakers is a number, auto, none or channels.")
    # Unbuffered, since a buffer would hold sound back until it is full
    source = open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)  # noqa: SIM115
    chunks = read_pipe(source, apart=request.speakers == CHANNELS)

    with suppress(KeyboardInterrupt, BrokenPipeError):
        for row in follow(load(model, trust_code), chunks, request):
            print(json.dumps(records(pd.DataFrame([row]))[0]), flush=True)
