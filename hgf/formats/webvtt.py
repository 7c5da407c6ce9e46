"""WebVTT subtitles, in which each cue opens with its emotion: `<v Ann>[joy] Good.`"""

import html
import re
from collections.abc import Sequence

from hgf.data.result_columns import Record
from hgf.data.schema import Seconds
from hgf.formats.timed import one_line, pack_unshown, timed_records, unpack_unshown

HEADER = "WEBVTT\n\nNOTE Each cue opens with the emotion that hgf gave it.\n"
NOTE = "NOTE hgf "
SIGN = re.compile(r"^NOTE (?:Each cue opens with the emotion that hgf|hgf \{)", re.MULTILINE)
CUE = re.compile(r"(\S+) --> (\S+)[^\n]*\n(?:<v ([^<>]*)>)?(?:\[([^\[\]]*)\] ?)?(.*)", re.DOTALL)


def clock(time: Seconds) -> str:
    """`hh:mm:ss.mmm`"""
    minutes, milliseconds = divmod(round(time * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def write(records: Sequence[Record]) -> str:
    blocks = [HEADER]
    for record in timed_records(records, "WebVTT"):
        label = one_line(record[_shown_column(record)])
        label = html.escape(label, quote=False).replace("[", "&#91;").replace("]", "&#93;")
        speaker = html.escape(record["speaker"], quote=False)
        words = f"[{label}] {html.escape(record['text'], quote=False)}".strip()
        voice = f"<v {speaker}>" if speaker else ""
        blocks.append(f"{NOTE}{pack_unshown(record)}\n")
        blocks.append(f"{clock(record['start'])} --> {clock(record['end'])}\n{voice}{words}\n")
    return "\n".join(blocks)


def read(text: str) -> list[Record] | None:
    """None for subtitles that hgf did not write. What a cue shows wins over its note."""
    text = "\n".join(line.rstrip() for line in text.replace("\xa0", " ").split("\n"))
    if not SIGN.search(text):
        return None
    records = []
    unshown: Record = {}
    for block in re.split(r"\n\s*\n", text.strip()):
        if block.startswith(NOTE):
            unshown = unpack_unshown(block.removeprefix(NOTE))
        elif cue := CUE.search(block):
            start, end, speaker, label, words = map(html.unescape, cue.groups(default=""))
            shown = {"start": start, "end": end, "speaker": speaker, "text": words}
            records.append(shown | unshown | {_shown_column(unshown): label})
            unshown = {}
        elif not block.startswith(("WEBVTT", "NOTE", "STYLE", "REGION")):
            # As plain subtitles, it would lose a person's labels.
            raise ValueError(f"{block[:40]!r} is in no cue")
    return records


def _shown_column(record: Record) -> str:
    """A person's label is shown in place of the model's."""
    return "label" if record.get("label") and record.get("checked") != "no" else "emotion"
