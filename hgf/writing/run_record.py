"""`.hgf-results`: what each result in a folder was made from."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

RECORD = ".hgf-results"
COPIES = ".hgf-copies"  # It marks the pages that a summary made, so that none is counted twice.


@dataclass(frozen=True)
class Entry:
    """What is known of one result. hgf 0.2 recorded only its `state`.

    Args:
        state: A digest of the model, the options and the files read. Empty until it is written.
        source: The way from the results' folder to the recording, or else to the transcript.
        source_stamp: That file's size and time of change.
        written: A digest of the result's bytes, which shows whether anything has changed it since.
        holds_edits: Whether a person's edits were carried into it.
    """

    state: str = ""
    source: str = ""
    source_stamp: str = ""
    written: str = ""
    holds_edits: bool = False


class RunRecord:
    """The record of one folder. It grows by a line for each change, so no write gets slower."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / RECORD
        self.entries: dict[str, Entry] = {}  # By the result's path in the folder, the latest last
        lines = self.path.read_bytes().splitlines() if os.path.isfile(self.path) else []  # noqa: PTH113
        for line in lines:
            with suppress(ValueError, TypeError, AttributeError):  # A killed run cut it short.
                for name, facts in json.loads(line).items():
                    self._hold(name, Entry(facts) if isinstance(facts, str) else Entry(**facts))

    def add(self, name: str, entry: Entry) -> None:
        self._hold(name, entry)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as record:
            record.write("\n" + json.dumps({name: asdict(entry)}))

    def _hold(self, name: str, entry: Entry) -> None:
        path = Path(name)
        if not path.anchor and ".." not in path.parts:
            self.entries.pop(name, None)
            self.entries[name] = entry
