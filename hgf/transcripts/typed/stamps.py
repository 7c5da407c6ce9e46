"""The times in a typed transcript: after a name, or at the start of a line."""

import re
from collections import Counter
from collections.abc import Sequence

from hgf.data.turn import Turn
from hgf.transcripts.names import could_be_name_line, looks_like_name, prefix_of
from hgf.transcripts.timing import timed
from hgf.transcripts.typed.lines import Line

CLOCK = r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,6})?"
TIMES = rf"(?P<start>{CLOCK})(?: ?(?:[-–]|-->) ?(?P<end>{CLOCK}))?"
NAME = r"(?P<name>[^:\[]{0,80}?)"
AFTER_NAME = (
    # Ann  0:01
    re.compile(rf"{NAME}(?P<gap>^|\s+|\s[-–|•·]\s){TIMES}(?P<words>)"),
    # Ann (00:01): words, or Ann: [00:01] words
    re.compile(rf"{NAME}:?\s*(?P<gap>[\[(]){TIMES}[\])]:?\s*(?:[-–]\s+)?(?P<words>.*)"),
    # Ann    00:01    words, or Ann 00:00:01 words
    re.compile(
        rf"(?=\D){NAME}(?P<gap>\t|\s\s+|:? (?=\d+:\d\d:\d\d)){TIMES}:?\s+(?:[-–|]\s+)?"
        r"(?![AaPp]\.?[Mm]\b)(?P<words>.+)"
    ),
)
LEADING = re.compile(
    rf"(?P<open>[\[(])?{TIMES}"
    r"(?(open)[\])]:?|(?:$|:?\s(?![AaPp]\.?[Mm]\b)))\s*(?:[-–|]\s+)?(?P<words>.*)"
)
NOBODY = "Unknown Speaker"
Matches = dict[int, re.Match[str]]  # By the line's place in the list


def take_stamps(lines: Sequence[Line]) -> None:
    """Move each line's time to its `stamp`, and a name before that time to its `speaker`."""
    headers = _after_names(lines)
    if _are_the_habit(headers, lines):
        for place, match in headers.items():
            _take(lines[place], match)
            if match["name"].strip():
                lines[place].speaker = match["name"].strip().removeprefix(NOBODY)
        return
    for place, match in _leading(lines).items():
        _take(lines[place], match)
    # Only some turns of `Name: words` may have a stamp, as in noScribe. One alone is a stray.
    inside = {
        p: m for p, m in headers.items() if m["name"] and ":" in m.string[m.end("name") :][:1]
    }
    if len(inside) > 1:
        for place, match in inside.items():
            _take(lines[place], match)
            lines[place].words = f"{match['name']}: {match['words']}"


def _take(line: Line, match: re.Match[str]) -> None:
    line.stamp = timed(Turn(""), match["start"], match["end"])
    line.words = match["words"]


def _after_names(lines: Sequence[Line]) -> Matches:
    """Words that happen to end in a time, such as `See you at 10:30`, are left alone."""
    found = {}
    for place, line in enumerate(lines):
        if ":" in line.words:
            match = next(filter(None, (form.fullmatch(line.words) for form in AFTER_NAME)), None)
            if match:
                found[place] = match
    counts = Counter(match["name"] for match in found.values())

    def is_header(place: int, match: re.Match[str]) -> bool:
        name = match["name"]
        is_set_off = len(match["gap"]) > 1 or match["gap"] == "\t"
        if not name or (is_set_off and not match["words"]):
            return True
        below = found.get(place + 1)
        is_above_stamp = below and (not below["name"] or looks_like_name(below["name"]))
        has_words = match["words"] or (place + 1 < len(lines) and not is_above_stamp)
        is_name = looks_like_name(name) or (counts[name] > 1 and match["gap"] != " ")
        is_mid_sentence = lines[place].is_wrapped and counts[name] == 1 and match["gap"] == " "
        could_be = could_be_name_line(name.rstrip(".")) and not is_mid_sentence
        return bool(has_words) and is_name and could_be

    return {place: match for place, match in found.items() if is_header(place, match)}


def _are_the_habit(headers: Matches, lines: Sequence[Line]) -> bool:
    """Whether turns open with a name and a time, and not with `Name:` or a bare time."""
    named = [place for place, match in headers.items() if match["name"]]
    if not named:
        return False
    others = (line for place, line in enumerate(lines) if place not in headers)
    prefixes = Counter(prefix_of(line.words)[0] for line in others)
    prefixed = sum(n for name, n in prefixes.items() if looks_like_name(name) and n > 1)
    if len(named) == 1:
        is_plain = named[0] == 0 or headers[named[0]]["gap"].startswith(("  ", "\t"))
        return is_plain and not any(map(looks_like_name, prefixes))
    starts_early = 4 * named[0] <= len(lines) + 40
    return len(named) > prefixed and 10 * len(named) >= len(headers) and starts_early


def _leading(lines: Sequence[Line]) -> Matches:
    """A line may also open with a time of day, as in `10:30 suits me`."""
    found = {}
    has_hours = False  # Once a file's stamps give hours, they all do.
    for place, line in enumerate(lines):
        match = LEADING.fullmatch(line.words)
        if not match or (line.is_wrapped and _may_be_words(match)):
            continue
        if _is_sure(match) or not has_hours:
            found[place] = match
            has_hours = match["start"].count(":") > 1
    are_bracketed = 2 * sum(bool(match["open"]) for match in found.values()) > len(found)
    are_usual = 2 * sum(bool(match["words"]) for match in found.values()) > len(lines)
    if are_usual and not are_bracketed:
        return found
    sure = {place: match for place, match in found.items() if _is_sure(match)}
    if len(sure) == 1:
        [(place, match)] = sure.items()
        is_bare = match["start"].count(":") > 1 and not match["words"]
        return sure if place == 0 or match["open"] or is_bare else {}
    return sure


def _is_sure(stamp: re.Match[str]) -> bool:
    words = stamp["words"]
    is_name = could_be_name_line(words) and looks_like_name(words)
    is_set_off = stamp["open"] or not words or prefix_of(words)[0] or is_name
    return bool(is_set_off) or stamp["start"].count(":") > 1


def _may_be_words(stamp: re.Match[str]) -> bool:
    """Whether a sentence could go on like this, as with `10:30 on Monday: that suits me`."""
    name, _ = prefix_of(stamp["words"])
    return not stamp["open"] and stamp["start"].count(":") == 1 and name[:1].islower()
