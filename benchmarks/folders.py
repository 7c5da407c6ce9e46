"""How a folder run's cost grows with its files."""

import contextlib
import io
import random
import tempfile
import time
from pathlib import Path

from hgf.conversation.options import ReadOptions
from hgf.inference.batch import FolderRun
from hgf.inference.predictor import Predictor, load

# So small a model that it hides none of the folder's own cost
TINY_MODEL = Path(__file__).parents[1] / "tests/inference/format_1/bundle"
WORDS = "the ferry is late again and I am tired of it what a lovely view of that island"


def growth() -> dict[str, float]:
    """CPU seconds for 3,000 made-up transcripts of four turns, over those for 300."""
    model = load(TINY_MODEL)
    _run(model, 3)  # Whatever is loaded on first use
    # The small run comes before and after, so that a machine's drift cancels.
    before, large, after = (_run(model, files) for files in (300, 3000, 300))
    small = (before + after) / 2
    return {"300": small, "3000": large, "ratio": large / small}


def _run(model: Predictor, files: int) -> float:
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as name, contextlib.redirect_stderr(io.StringIO()):
        folder = Path(name)
        for number in range(files):
            lines = [f"{who}: {_sentence(chance)}\n" for who in ("Ann", "Bo", "Ann", "Bo")]
            (folder / f"call{number}.txt").write_text("".join(lines))
        started = time.process_time()
        run = FolderRun(model, [folder], ReadOptions())
        run.run(folder / "results")
        seconds = time.process_time() - started
    if run.failed:
        raise RuntimeError(f"The folder run failed: {run.failed}")
    return seconds


def _sentence(chance: random.Random) -> str:
    return " ".join(chance.choices(WORDS.split(), k=10)).capitalize() + "."
