"""A small bundle of format 1, and one conversation for it."""

import csv
import json
from pathlib import Path

from hgf.formats.webvtt import clock

FORMAT_1 = Path(__file__).with_name("format_1")
BUNDLE, MEDIA, TABLE = (FORMAT_1 / name for name in ("bundle", "ferry.mp4", "ferry.csv"))
TURNS = list(csv.DictReader(TABLE.read_text().splitlines()))


def write_transcript(path, turns=TURNS):
    turns = [{key: turn[key] for key in ("start", "end", "speaker", "text")} for turn in turns]
    spans = [f"{clock(float(turn['start']))} --> {clock(float(turn['end']))}" for turn in turns]
    cues = list(enumerate(zip(spans, turns, strict=True), start=1))
    texts = {
        ".srt": "".join(
            f"{n}\n{span.replace('.', ',')}\n{t['speaker']}: {t['text']}\n\n"
            for n, (span, t) in cues
        ),
        ".vtt": "WEBVTT\n"
        + "".join(f"\n{span}\n<v {t['speaker']}>{t['text']}\n" for _, (span, t) in cues),
        ".json": json.dumps({"segments": turns}),
        ".tsv": "\n".join("\t".join(cells) for cells in [turns[0], *(t.values() for t in turns)]),
        ".txt": "".join(f"{turn['speaker']}: {turn['text']}\n" for turn in turns),
    }
    path.write_text(texts[path.suffix])
    return path
