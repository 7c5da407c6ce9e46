"""What `hgf predict` needs for ten hours of sound, over what it needs for one.

The recordings repeat the demo's made-up speech as AAC, with a 3 s turn every 6 s. The model is the
tests' tiny bundle. Run `python -m benchmarks.long_recording` in a checkout.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import av

from hgf.formats.webvtt import clock

FIXTURE = Path(__file__).parents[1] / "tests/inference/format_1"
TURN_EVERY, TURN_LASTS = 6, 3


def write_recording(path: Path, seconds: int) -> None:
    with av.open(FIXTURE / "ferry.mp4") as source, av.open(path, "w") as file:
        sound = source.streams.audio[0]
        assert sound.time_base
        packets = [bytes(packet) for packet in source.demux(sound) if packet.size]
        stream = file.add_stream_from_template(sound)
        starts = range(0, seconds * sound.sample_rate, sound.frame_size)
        for start, content in zip(starts, cycle(packets)):
            packet = av.Packet(content)
            packet.stream, packet.time_base = stream, sound.time_base
            packet.pts = packet.dts = start
            packet.duration = sound.frame_size
            file.mux(packet)
    cues = (
        f"{clock(start)} --> {clock(start + TURN_LASTS)}\n{speaker}: It stops at pier {start}.\n\n"
        for start, speaker in zip(range(0, seconds, TURN_EVERY), cycle("AB"))
    )
    path.with_suffix(".srt").write_text("".join(cues))


def measure(hours: int) -> tuple[float, int]:
    """Seconds and peak memory, in one process."""
    with tempfile.TemporaryDirectory() as folder:
        write_recording(path := Path(folder, "talk.m4a"), 3600 * hours)
        command = [Path(sys.executable).with_name("hgf"), "predict", path]
        options = ["--model", FIXTURE / "bundle", "--transcript", path.with_suffix(".srt")]
        started = time.monotonic()
        process = subprocess.Popen(
            list(map(str, [*command, *options, "-o", path.with_suffix(".csv")])),
            env=os.environ | {"HGF_WORKERS": "1"},
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("hgf predict failed")
        return time.monotonic() - started, usage.ru_maxrss


if __name__ == "__main__":
    (short_time, short_memory), (long_time, long_memory) = measure(1), measure(10)
    print(json.dumps({"time": long_time / short_time, "memory": long_memory / short_memory}))
