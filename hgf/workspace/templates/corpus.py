"""A corpus reader. This one reads a CSV file like the demo's; change it to read your own files."""

import csv
from collections.abc import Iterator
from pathlib import Path

from hgf import Clip, CorpusReader, Utterance


class Example(CorpusReader):
    class Settings(CorpusReader.Settings):  # Set as corpus.NAME
        table: str = "utterances.csv"

    def utterances(self, root: Path) -> Iterator[Utterance]:
        """In the order spoken. `root` is corpus.root, where the clips' paths start."""
        table = root / self.settings.table if root.is_dir() else root
        with table.open(encoding="utf-8-sig", newline="") as file:
            for number, row in enumerate(csv.DictReader(file)):
                start, end = (float(row[at]) if row.get(at) else None for at in ("start", "end"))
                face = tuple(map(float, row["face"].split())) if row.get("face") else None
                clip = Clip(row["media"], start, end, face=face) if row.get("media") else None
                yield Utterance(
                    split=row.get("split", "train"),  # train, dev or test
                    dialogue=row["dialogue"],
                    id=row.get("utterance", str(number)),
                    speaker=row["speaker"],
                    text=row.get("text", ""),
                    label=row["label"] or None,  # With no label, it is context only.
                    audio=clip,
                    video=clip,
                )
