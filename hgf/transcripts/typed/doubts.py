"""Signs that a typed transcript has a layout which has not been understood."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from hgf.compute.progress import note
from hgf.data.schema import Seconds
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.text import printable
from hgf.transcripts.names import prefix_of
from hgf.transcripts.source import Source
from hgf.transcripts.typed.lines import Line
from hgf.transcripts.typed.speakers import REPLY, is_bare_name

MARKUP = re.compile(
    r"\d:\d\d[:.]\d\d|^\W?\d{1,3}:\d\d|[\[(]\d{1,3}:\d\d|\d\s?--?>\s?\d|^\d{1,2}/\d{1,2}/\d\d"
    r"|</\w+>|<[?!]\w|<\w+ \w+=|\{\\|^\{\d+\}|\w\":\s?[\"\[{\d]|\d seconds?\d|^\|.*\|"
    r"|[.?!]\s+\d{1,3}:\d\d$"
)
FIGURES = re.compile(r"\d[.,]\d+s?[\s,;-]{1,3}\d+[.,]\d|\d\t\d")
TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?!:)")
SENT_AT = re.compile(r"[^:?!]{0,20}\d:\d\d")  # As in `Today at 9:14`
SCENE = re.compile(r"(?:INT|EXT)\.[ /]|(?:CUT TO|FADE IN):$")
FIELD = re.compile(r"text|content|message|utterance|transcript", re.IGNORECASE)
# A name before a sentence, as in `Ann. Hello` or `Ann said "Hello`, and a name after one
NAME = r"((?:Dr\. )?[^\W\d]\w*(?: (?:van )?[A-Z\d]\w*){0,2}?)"
# `I` always has a capital, so it opens a sentence only after a mark, or after `Q` or `A`.
CAPITAL = r"""(?:[A-Z](?![\s'’])|(?:(?<=["“])|(?<=[^\w\s] )|(?<=\b[QA] ))I\b)"""
NAME_FIRST = re.compile(rf"[\W\d]{{0,12}}{NAME}(?: sa(?:id|ys))?[^\w,'’]+{CAPITAL}")
NAME_LAST = re.compile(rf"(?:^|[.?!][\"”]?\s)\W{{0,3}}{NAME}[^\w.?!]?$")
SHARE_TO_REFUSE = 0.2  # Of the turns
FURTHEST_BACK: Seconds = 120
ADVICE = "Write each turn as `Name: words`, or export SRT, WebVTT or a table."


@dataclass
class Paragraph:
    """A turn, with the lines that it was made from."""

    turn: Turn
    lines: list[Line]


def account_for(source: Source, paragraphs: Sequence[Paragraph], lines: Sequence[Line]) -> None:
    """Refuse a file in which many lines are doubtful, and note a few.

    Args:
        source: The file. A refusal shows its first line that could not be placed.
        paragraphs: Its turns.
        lines: Their lines, with those of the heading.
    """
    spoken = [paragraph for paragraph in paragraphs if paragraph.turn.text]
    many = max(SHARE_TO_REFUSE * len(spoken), 1)
    odd = list(filter(None, map(_line_with_markup, spoken)))
    if len(odd) >= max(many, min(2, len(spoken))):
        problem = "holds times or markup, as much of the file does, in a layout"
        raise _refusal(source, odd[0], f"{problem} that hgf does not know")
    dated = [p.lines[0] for p in spoken if SENT_AT.match(p.turn.text)]
    if len(dated) > max(0.8 * len(spoken), 2):
        raise _refusal(source, dated[0], "holds a time of day, as nearly every turn does")
    columns = [p.lines[0] for p in spoken if "\t" in p.turn.text or FIELD.fullmatch(p.turn.speaker)]
    if len(columns) >= max(len(spoken) / 3, 2):
        raise _refusal(source, columns[0], "seems to be part of a table or a record")
    _require_order(source, paragraphs)

    doubtful = list(_lines_like_names(spoken))
    hidden = _lines_with_hidden_names(lines)
    if _ends_with_a_name(lines):
        hidden = [lines[-1]]
    if hidden or len(doubtful) >= many:
        raise _refusal(
            source,
            (hidden or doubtful)[0],
            "may name a speaker, in a way that hgf cannot be sure of",
        )
    if doubtful:
        first = doubtful[0]
        note(
            f"{source.path}: {len(doubtful):,} of its lines may be names or titles, and were read "
            f"as words. The first is line {first.number}, '{printable(first.text[:40])}'."
        )


def _refusal(source: Source, line: Line, problem: str) -> UserError:
    return source.error(line.number, f"'{line.text[:60]}' {problem}. {ADVICE}")


def refuse_screenplay(source: Source) -> None:
    """A screenplay looks like names above their words, but its action is nobody's speech."""
    for number, line in enumerate(source.lines, start=1):
        if SCENE.match(line.strip()):
            raise source.error(
                number,
                f"'{line.strip()[:60]}' is from a screenplay, whose action hgf cannot tell from "
                "its speech. Keep only the speech, as `Name: words`.",
            )


def _line_with_markup(paragraph: Paragraph) -> Line | None:
    """Someone who is named may well speak of prices or a time of day, but no name holds them."""
    turn = paragraph.turn
    is_known = turn.speaker or turn.start is not None
    found = None if is_known and TIME_OF_DAY.match(turn.text) else MARKUP.search(turn.text)
    unowned = turn.speaker if is_known else turn.text
    for pattern in (MARKUP, FIGURES, TIME_OF_DAY):
        found = found or pattern.search(unowned)
    if not found:
        return None
    return next((line for line in paragraph.lines if found[0] in line.text), paragraph.lines[0])


def _require_order(source: Source, paragraphs: Sequence[Paragraph]) -> None:
    """Sorting by time would shuffle two recordings together."""
    stamped = [p for p in paragraphs if p.turn.start is not None]
    for before, after in pairwise(stamped):
        if (before.turn.start or 0) - (after.turn.start or 0) > FURTHEST_BACK:
            line = after.lines[0]
            raise source.error(
                line.number,
                f"the time goes back at '{line.text[:60]}'. Correct it, or if another recording "
                "starts there, give each a file of its own.",
            )


def _lines_like_names(paragraphs: Sequence[Paragraph]) -> Iterator[Line]:
    """Lines that were joined to the turn above, though each could open a turn of its own."""
    speakers = {paragraph.turn.speaker for paragraph in paragraphs}
    for paragraph in paragraphs:
        said = [line for line in paragraph.lines if line.words]
        for line in said[1:]:
            name, words = prefix_of(line.words)
            has_prefix = is_bare_name(name) and not words[:1].islower()
            opening = re.match(r"\W?([^;|>\])\t]{1,60}?)(?:[;|>\])\t]| [-–—] |$)", line.words)
            names_a_speaker = opening and opening[1] in speakers
            if has_prefix or names_a_speaker or (line.follows_stop and is_bare_name(line.words)):
                yield line


def _ends_with_a_name(lines: Sequence[Line]) -> bool:
    """If the file's last words are a speaker's name, the names stand after their words."""
    names = {line.speaker.strip("()[]") for line in lines if line.speaker and not line.words}
    ending = " ".join(line.text for line in lines[-2:]).rstrip(")]")
    is_alone = bool(lines) and lines[-1].words in names
    return is_alone or any(re.search(rf"[^\w\s,]\s*{re.escape(name)}$", ending) for name in names)


def _lines_with_hidden_names(lines: Sequence[Line]) -> list[Line]:
    """If a few words keep opening or closing turns, more often than names do, they are names."""
    named = sum(line.speaker is not None for line in lines)
    openings = [line for line in lines if line.words and (line.follows_stop or line.stamp)]
    closings = []
    if 2 * sum(bool(re.search(r"[.?!](?!\w)", line.words)) for line in lines) >= len(openings):
        closings = [a for a, b in pairwise([*lines, None]) if a and not (b and b.is_wrapped)]
    firsts = [(line, NAME_FIRST.match(line.words)) for line in lines if not line.is_indented]
    lasts = [(line, NAME_LAST.search(line.words[-80:])) for line in closings]
    if 2 * sum(line.words.isupper() for line in lines) > len(lines):
        firsts = []  # In capitals, every word seems to open a sentence.
    for matches in (firsts, lasts):
        found = []
        for line, match in matches:
            if match and not (line.speaker or REPLY.fullmatch(match[1])):
                found.append((match[1], line))
        counts = Counter(name for name, _ in found)
        hidden = [line for name, line in found if counts[name] > 1]
        are_usual = len(hidden) > len(openings) / 3 or len(found) > len(openings) / 2
        if hidden and are_usual and len(counts) > 1 and len(found) > named:
            return hidden
    return []
