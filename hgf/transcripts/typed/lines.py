"""The lines of a typed transcript, without Markdown, and what their layout says of each."""

import re
from dataclasses import dataclass

from hgf.data.turn import Turn
from hgf.transcripts.source import Source

BULLET = re.compile(r"(?:[-*•]|>>?)\s+")
TITLE = re.compile(r"#{1,6}\s+")
MARKDOWN = re.compile(
    r"(?<![\w*])\*\*(?!\*)|(?<!\*)\*\*(?![\w*])|\\(?=[-_*#.!+\[\]()<>])|<!--[^<>]*-->|\{#[^{}]*\}"
    r"|[\u200e\u200f\u202a-\u202e]"
)
# What tools write among the turns, and a rule across the page
NOTICE = re.compile(
    r"\(?Transcribed by (?:https://)?\w+\.ai\b.*|[^:]{1,80} (?:started|stopped) transcription"
    r"|user avatar|```\w*"
    r"|(?i:\W*end of (?:the )?(?:interview|transcript|recording|audio)\W*)|[-=_*]{3,}"
)
ENDS_SENTENCE = re.compile(r"[.?!…。？！][\"'”’»)\]]*$|#[\d:-]+#$")  # Or f4's stamp
LINE_NUMBER = re.compile(r"(\d{1,5})[.):]?\s+")
FULL = 0.9  # Of the longest line: a wrap may come a little early.


@dataclass
class Line:
    """One line that is not blank. Its stamp and its speaker are taken off `words` in turn."""

    number: int
    text: str  # All of it, for messages
    words: str
    speaker: str | None = None  # Empty for a speaker whom the file calls unknown
    stamp: Turn | None = None  # Its times, as a turn with no words
    follows_stop: bool = True  # It is first, or follows a blank line or the end of a sentence.
    is_wrapped: bool = False  # The line above is full, and its sentence goes on.
    is_indented: bool = False
    is_title: bool = False  # Markdown marks it as one.


def unmarked(line: str) -> str:
    """The line without Markdown, or a list's bullet."""
    line = MARKDOWN.sub("", line).strip()
    lead = TITLE.match(line) or BULLET.match(line)
    return line[lead.end() :] if lead else line


def lines_of(source: Source) -> list[Line]:
    """Every line that is not blank."""
    width = max(map(len, source.lines))
    has_sentences = any(map(ENDS_SENTENCE.search, source.lines))
    lines: list[Line] = []
    above = ""
    margin = 0
    for number, raw in enumerate(source.lines, start=1):
        words = unmarked(raw)
        if words:
            line = Line(number, words, words, is_title=bool(TITLE.match(raw)))
            line.follows_stop = not above or bool(ENDS_SENTENCE.search(above))
            is_full = len(above) + 1 + len(words.split()[0]) > FULL * width
            line.is_wrapped = has_sentences and is_full and not line.follows_stop
            indent = len(raw) - len(raw.lstrip())
            line.is_indented = bool(lines) and indent > margin + 1
            margin = margin if line.is_indented else indent
            lines.append(line)
        above = raw if words else ""
    _take_line_numbers(lines)
    return lines


def _take_line_numbers(lines: list[Line]) -> None:
    """Conversation analysts number every line, and others every turn."""
    numbered = []
    last = None
    for line in lines:
        match = LINE_NUMBER.match(line.words)
        if match and (int(match[1]) == last + 1 if last else int(match[1]) < 2):
            numbered.append((line, match.end()))
            last = int(match[1])
    with_colons = sum(":" in line.words for line, _ in numbered)
    is_of_turns = 2 * with_colons > sum(":" in line.words for line in lines)
    if len(numbered) > 1 and (is_of_turns or 2 * len(numbered) > len(lines)):
        for line, end in numbered:
            line.words = line.words[end:]
