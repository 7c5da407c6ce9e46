"""A corpus of any size: noise for sound and picture, three letters for words."""

from pathlib import Path
from string import ascii_lowercase

import av
import numpy as np
import pandas as pd

from benchmarks.extraction import write_distinct_copy
from hgf.media.sound import RATE

TURNS_A_SECOND, SIDE = 3, 48
SPLITS = ("train", "dev", "test", "train", "train")


def write_corpus(folder: Path, dialogues: int, turns: int) -> None:
    """A table, and one recording for each dialogue."""
    random = np.random.default_rng(0)
    folder.mkdir(parents=True)
    _write_recording(recording := folder / "noise.mp4", turns, random)
    rows = []
    for dialogue in range(dialogues):
        write_distinct_copy(recording, folder / f"{dialogue}.mp4")
        rows += [
            {
                "dialogue": dialogue,
                "split": SPLITS[dialogue % len(SPLITS)],
                "speaker": random.choice(["A", "B"]),
                "text": " ".join(random.choice([*ascii_lowercase], 3)),
                "label": random.choice(["anger", "joy", "neutral"]),
                "media": f"{dialogue}.mp4",
                "start": round(turn / TURNS_A_SECOND, 3),
                "end": round((turn + 1) / TURNS_A_SECOND, 3),
                "face": "0 0 1 1",
            }
            for turn in range(turns)
        ]
    recording.unlink()
    pd.DataFrame(rows).to_csv(folder / "utterances.csv", index=False)


def _write_recording(path: Path, turns: int, random: np.random.Generator) -> None:
    with av.open(path, "w") as file:
        picture = file.add_stream("libx264", TURNS_A_SECOND, width=SIDE, height=SIDE)
        sound = file.add_stream("aac", RATE, layout="mono")
        for image in random.integers(0, 256, (turns + 1, SIDE, SIDE), np.uint8):
            file.mux(picture.encode(av.VideoFrame.from_ndarray(image, "gray")))
        samples = random.uniform(-0.3, 0.3, (1, RATE * (turns + 1) // TURNS_A_SECOND))
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32), "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        file.mux([*picture.encode(None), *sound.encode(frame), *sound.encode(None)])
