"""The ready model on text: loaded, from a cold start, and live."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil

import hgf
from benchmarks.timing import seconds, side_by_side
from hgf.compute.hub import hub_revision, quiet_transformers
from hgf.corpora.readers.meld import read_meld
from hgf.data.schema import Utterance
from hgf.features.text.adapters import Adapter
from hgf.features.text.packed import PackedEncoder
from hgf.features.text.passages import write_passages

HGF = Path(sys.executable).with_name("hgf")
ROUNDS_BY_TURNS = {15: 9, 2000: 1}
AVX2_ONLY = {
    "HGF_ONEDNN": "0",
    "HGF_BF16": "0",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
LINE = "I can't believe that we won!"
LIVE_TURNS, LIVE_PERIOD = 5000, 64  # The history is cut back every 64 turns.


def loaded(data: Path) -> dict[str, float]:
    """The pipeline gets our passages as text, sorted by length, in batches of 8."""
    figures: dict[str, float] = {}
    for name in ("ready-english", "ready-multilingual"):
        model = hgf.load(name)
        stock = _pipeline(model)
        for count, rounds in ROUNDS_BY_TURNS.items():
            turns = meld_turns(data, count)
            texts = _passages(stock, turns)
            model.predict(transcript=turns[:15])
            stock(texts[:1])
            theirs, ours = side_by_side(
                partial(stock, texts, batch_size=8),
                partial(model.predict, transcript=turns),
                rounds=rounds,
                warm_up=False,
            )
            figures[f"{name} {count} turns, seconds"] = ours
            figures[f"{name} {count} turns, ratio"] = theirs / ours
    return figures | {"ratio": min(x for key, x in figures.items() if key.endswith("ratio"))}


def portable(data: Path) -> dict[str, float]:
    """`loaded`, as on a plain laptop. The libraries read their limits on import."""
    command = [sys.executable, "-m", "benchmarks", "--json", "--only", "predict_speedup"]
    variables = os.environ | AVX2_ONLY | {"HGF_TEST_DATA": str(data)}
    done = subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True)
    return {"ratio": json.loads(done.stdout)["predict_speedup"]}


def cold_start() -> dict[str, float]:
    encoder = hgf.load().index.extractors["text"]
    program = (
        "from transformers import pipeline\n"
        f"print(pipeline('text-classification', {encoder['model']!r}, "
        f"revision={encoder['revision']!r})({LINE!r}))"
    )
    run = partial(subprocess.run, check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        (line := Path(folder, "line.txt")).write_text(LINE)
        theirs, ours = side_by_side(
            lambda: run([sys.executable, "-c", program]),
            lambda: run([HGF, "predict", "--transcript", line]),
            rounds=3,
        )
    return {"pipeline_seconds": theirs, "our_seconds": ours, "ratio": theirs / ours}


def live_turn(data: Path) -> dict[str, float]:
    """The slowest of the first turns, each over one forward pass of transformers on its history."""
    model, turns = hgf.load(), meld_turns(data, 60)
    stock, talk, ratios = _pipeline(model), model.live(), []
    model.live().add(LINE)
    stock(LINE)
    for count, turn in enumerate(turns, start=1):
        ours = seconds(partial(talk.add, turn["text"], turn["speaker"]))
        if count % 5 == 0:
            ratios.append(ours / seconds(partial(stock, _passages(stock, turns[:count]))))
    return {"median": statistics.median(ratios), "ratio": max(ratios)}


def live_growth(data: Path) -> dict[str, float]:
    """Late turns over early ones, with the tests' tiny model, which hides no overhead."""
    talk = hgf.load(Path(__file__).parents[1] / "tests/inference/format_1/bundle").live()
    times, memory = [], []
    for turn in islice(cycle(meld_turns(data, LIVE_PERIOD)), LIVE_TURNS):
        times.append(seconds(partial(talk.add, turn["text"], turn["speaker"])))
        memory.append(psutil.Process().memory_info().rss)
    early, late = times[50 : 50 + LIVE_PERIOD], times[-LIVE_PERIOD:]
    growth = {"time": sum(late) / sum(early), "memory": memory[-1] / memory[49]}
    return growth | {"ratio": max(growth.values())}


def meld_turns(data: Path, count: int) -> list[dict[str, str]]:
    rows = [u for u in read_meld(data / "meld").utterances if u.split == "train"][:count]
    return [{"speaker": u.speaker, "text": u.text} for u in rows]


@quiet_transformers()
def _pipeline(model: Any) -> Any:
    from transformers import pipeline

    encoder = model.index.extractors["text"]
    return pipeline("text-classification", encoder["model"], revision=encoder["revision"])


def _passages(stock: Any, turns: Sequence[dict[str, str]]) -> list[str]:
    """Texts that come to the very tokens that we read."""
    rows = [Utterance("test", "", str(n), t["speaker"], t["text"]) for n, t in enumerate(turns)]
    passages = write_passages(_our_encoder(stock.model.name_or_path), rows, context=True)
    return [
        stock.tokenizer.decode(p.tokens[1:-1])
        for p in sorted(passages, key=lambda p: len(p.tokens))
    ]


@cache
def _our_encoder(name: str) -> Any:
    return PackedEncoder.open(Adapter(name, hub_revision(name)), max_tokens=256)
