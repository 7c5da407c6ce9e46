"""`python -m benchmarks.live_sound DATA`: how long after a turn's end its row is printed.

Real meetings go into `hgf predict --live` at their own pace, after silence while the models load.
"""

import json
import statistics
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO

import numpy as np

from benchmarks.predicting import HGF
from hgf.data.schema import Clip
from hgf.media.mixing import RATE
from hgf.media.sound import read_sounds

EXCERPTS = ("dev00.flac", "trn05.flac", "trn03.flac")
LOADING_SECONDS, CHUNK = 15, RATE // 10
ENDLESS_WAV = struct.pack(
    "<4sI8sIHHIIHH4sI",
    b"RIFF",
    2**32 - 1,
    b"WAVEfmt ",
    16,
    1,
    1,
    RATE,
    2 * RATE,
    2,
    16,
    b"data",
    2**32 - 1,
)


def play(sound: np.ndarray, pipe: IO[bytes], started: float) -> None:
    with pipe:
        pipe.write(ENDLESS_WAV)
        for at in range(0, len(sound), CHUNK):
            time.sleep(max(0, started + (at + CHUNK) / RATE - time.monotonic()))
            pipe.write((sound[at : at + CHUNK] * 32767).astype("<i2").tobytes())


def measure(data: Path) -> dict[str, object]:
    excerpts = [x for name in EXCERPTS for x in read_sounds(data / "ami", [Clip(name)])]
    sound = np.concatenate([np.zeros(LOADING_SECONDS * RATE), *excerpts, np.zeros(2 * RATE)])
    command = [str(HGF), "predict", "--live", "--whisper", "openai/whisper-base"]
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        started = time.monotonic()
        threading.Thread(target=play, args=(sound, process.stdin, started)).start()
        delays = [time.monotonic() - started - json.loads(row)["end"] for row in process.stdout]
    behind = time.monotonic() - started - len(sound) / RATE
    return {
        "delays": [round(delay, 1) for delay in delays],
        "median": statistics.median(delays),
        "seconds_to_finish_after_the_sound": behind,
    }


if __name__ == "__main__":
    print(json.dumps(measure(Path(sys.argv[1]))))
