"""Teams' older exports, which look like WebVTT but are not.

They pad no number, so `0:4:6.80` is 246.080 s. The Word form gives the name a line of its own.
"""

import re
from itertools import islice

from hgf.data.turn import Turn
from hgf.transcripts.cue_blocks import Block, blocks, is_webvtt, note_heading, timing
from hgf.transcripts.cues import VOICE, Cue, cue_at, turns_of_cues
from hgf.transcripts.names import are_name_lines
from hgf.transcripts.source import Source

UNPADDED = re.compile(r"(\d+:[1-5]?\d:[1-5]?\d)\.(0|[1-9]\d{0,2})")
SAMPLE = 100


def recognises(source: Source) -> bool:
    return _is_unpadded(source) or _has_name_lines(source)


def read(source: Source) -> list[Turn]:
    note_heading(source)
    is_unpadded = _is_unpadded(source)
    has_name_lines = _has_name_lines(source)

    def cue(block: Block) -> Cue:
        start, end = (_padded(time) if is_unpadded else time for time in block[:2])
        if has_name_lines and len(block.lines) > 1:
            return cue_at(start, end, block.lines[1:], speaker=block.lines[0])
        return cue_at(start, end, block.lines)

    return turns_of_cues(source, map(cue, blocks(source)))


def _padded(time: str) -> str:
    return UNPADDED.sub(lambda match: f"{match[1]}.{match[2]:0>3}", time)


def _is_unpadded(source: Source) -> bool:
    times = [match[at] for match in map(timing, source.head) if match for at in ("start", "end")]
    has_one_digit = any(re.search(r":\d[:.]", time) for time in times)
    return has_one_digit and all(map(UNPADDED.fullmatch, times))


def _has_name_lines(source: Source) -> bool:
    first = next((n for n, line in enumerate(source.head) if timing(line)), None)
    if first is None or is_webvtt(source) or (first and source.head[first - 1].isdecimal()):
        return False
    sample = [block.lines for block in islice(blocks(source), SAMPLE)]
    names = [lines[0] for lines in sample if len(lines) > 1 and not VOICE.search(lines[0])]
    return are_name_lines(names, len(sample))
