"""`python -m benchmarks.summary`: CPU seconds of `hgf summary` on 1,000 made-up results."""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from hgf.conversation.conversation import Conversation
from hgf.data.store import write_text
from hgf.data.turn import Turn
from hgf.results.result import Answer, Result
from hgf.writing.file_formats import Format
from hgf.writing.saving import render

RESULTS = 1000
TURNS = 50
LABELS = ("anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise")
WORDS = "the ferry is late again and I am tired of it what a lovely view of that island"


def made_up_result(chance: random.Random) -> Result:
    turns = []
    answers = []
    for number in range(TURNS):
        text = " ".join(chance.choices(WORDS.split(), k=10))
        turns.append(Turn(text, 4 * number, 4 * number + 3, "AB"[number % 2], id=str(number)))
        weights = {label: chance.random() for label in LABELS}
        probabilities = {label: weights[label] / sum(weights.values()) for label in LABELS}
        emotion = max(weights, key=weights.__getitem__)
        answers.append(Answer(emotion, probabilities, {"text": emotion}, model="made-up"))
    return Result(Conversation(turns), answers)


def seconds_to_write(out: str, folder: Path) -> float:
    """In a new process, so start-up counts."""
    command = [str(Path(sys.executable).with_name("hgf")), "summary", "results", "--by", "folder"]
    before = os.times()
    subprocess.run([*command, "-o", out], cwd=folder, check=True)
    after = os.times()
    user = after.children_user - before.children_user
    return round(user + after.children_system - before.children_system, 1)


def main() -> None:
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(RESULTS):
            text = render(made_up_result(chance), Format.csv, folder)
            write_text(folder / f"results/group{number % 2}/call{number}.csv", text)
        seconds = {form: seconds_to_write(f"summary.{form}", folder) for form in ("csv", "html")}
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
