"""SRT and WebVTT, from any source: Zoom, YouTube, Whisper or a broadcaster."""

from hgf.data.turn import Turn
from hgf.transcripts.cue_blocks import blocks, is_webvtt, note_heading, timing
from hgf.transcripts.cues import cue_at, turns_of_cues
from hgf.transcripts.source import Source

MOST_LINES_TO_A_CUE = 10


def recognises(source: Source) -> bool:
    if source.suffix in (".srt", ".vtt") or is_webvtt(source):
        return any(map(timing, source.lines))
    cues = sum(bool(timing(line)) for line in source.head)
    return cues > 0 and cues * MOST_LINES_TO_A_CUE >= len(source.head)


def read(source: Source) -> list[Turn]:
    note_heading(source)
    return turns_of_cues(source, (cue_at(*block) for block in blocks(source)))
