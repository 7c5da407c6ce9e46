"""The names in a typed transcript: on a line of their own, or set off before the words."""

import re
from collections import Counter
from collections.abc import Sequence

from hgf.transcripts.names import (
    are_name_lines,
    could_be_name_line,
    looks_like_name,
    name_splitter,
    prefix_of,
)
from hgf.transcripts.sounds import SOUND, bracketed_speaker
from hgf.transcripts.typed.lines import ENDS_SENTENCE, Line

LABEL = re.compile(r"(?:speaker|spk|id|[spir])[ _]?\d{1,3}", re.IGNORECASE)
REPLY = re.compile(
    r"(?:yes|yeah|yep|no|nope|ok|okay|right|sure|hi|hey|hello|bye|thanks|sorry|well|so|oh|wow|good"
    r"|great|fine|exactly|really|what|why|and|but|i|um|uh|h?m+|m+-?hm+|uh-huh)",
    re.IGNORECASE,
)
# The end of a sentence or of another field, but not the stop in `Dr. Li` or `J. Vale`
HOLDS_A_STOP = re.compile(
    r"[;|]|\d\. |\b(?!(?i:dr|mrs?|ms|prof|st|sen|rep|gov|rev|hr|fr|sra?)\.)\w{2,}\. "
)
DECORATION = " =@|~"
# Ways to set a name off other than by a colon
SET_OFF = (
    re.compile(r"[\[({<](?P<name>[^\[\](){}<>]{1,60})[\])}>]:?\s*(?P<words>.*)"),
    re.compile(r"(?P<name>[^\W\d][^\t]{0,59}?):?(?:\t|\s{2,})\s*+(?!\d+:\d\d)(?P<words>.+)"),
    re.compile(r"(?P<name>[^\W\d].{0,59}?)(?: [-–—|] | ?> )(?P<words>.+)"),
    re.compile(r"(?P<name>[QA])\.\s+(?P<words>.+)"),
)
Named = dict[int, tuple[str, str]]  # By the line's place in the list, a name and the words after it


def take_speakers(lines: Sequence[Line]) -> None:
    """Move each name to its line's `speaker`. Of several layouts, the commonest is the file's."""
    named = _before_colons(lines)
    if all(line.speaker is None for line in lines):
        counts = Counter(name for name, _ in named.values())
        # One-off details in a heading, such as `Date: 1 May`, say nothing of the layout.
        likely = sum(n for n in counts.values() if n > 1)
        layouts = [_on_their_own(lines), *(_set_off(lines, form) for form in SET_OFF)]
        other = max(layouts, key=len)
        if len(other) > likely:
            known = {name for name, _ in other.values()}
            named = {place: pair for place, pair in named.items() if pair[0] in known} | other
    for place, (name, words) in named.items():
        lines[place].speaker = name
        lines[place].words = words
    for line in lines:
        line.speaker = line.speaker and line.speaker.strip(DECORATION)


def is_bare_name(words: str) -> bool:
    """Whether a line could be nothing but somebody's name."""
    is_name = could_be_name_line(words) and (looks_like_name(words) or LABEL.fullmatch(words))
    is_speech = REPLY.fullmatch(words) or HOLDS_A_STOP.search(words)
    is_decorated = re.fullmatch(r"(=+) ?\w[^=]*\1", words)
    return bool(is_decorated or (is_name and words[0].isalpha() and not is_speech))


def _before_colons(lines: Sequence[Line]) -> Named:
    """The names in `Name: words`. A remark, as in `Ann (laughing):`, is not part of one."""
    prefixes = {}
    for place, line in enumerate(lines):
        name, words = prefix_of(line.words)
        if line.stamp and not name:
            name, words = bracketed_speaker(line.words)
        is_under_header = place and lines[place - 1].speaker is not None
        if name and line.speaker is None and not (is_under_header and not lines[place - 1].words):
            prefixes[place] = name, words
    known = _speakers_among(prefixes, lines)
    named = {}
    for place, (name, words) in prefixes.items():
        bare = name.split(" (")[0]
        if bare.casefold() in known or name.casefold() in known:
            named[place] = bare if bare.casefold() in known else name, words
    return _without_list_items(named)


def _without_list_items(named: Named) -> Named:
    """Where each `Name:` has a line of its own, a one-off such as `Fuse: blown` is words."""
    counts = Counter(name for name, _ in named.values())
    beside_regulars = [words for name, words in named.values() if counts[name] > 1]
    if not beside_regulars or any(beside_regulars):
        return named
    return {place: (name, words) for place, (name, words) in named.items() if not words}


def _speakers_among(prefixes: Named, lines: Sequence[Line]) -> set[str]:
    """Which prefixes, without their case, are names and not words such as `Look: a bird`."""
    spoken = [place for place, line in enumerate(lines) if line.words]
    first = min(prefixes, default=0)
    all_have_one = first < 3 and all(place in prefixes for place in spoken if place > first)
    all_have_one = all_have_one and not any(_goes_on(lines[place]) for place in prefixes)
    opening = [p for p in prefixes if all_have_one or _may_open_turn(lines, p, prefixes)]
    under_stamps = {p for p in spoken if lines[p].stamp or (p and not lines[p - 1].words)}
    split = name_splitter([lines[place].words for place in sorted({*opening, *under_stamps})])
    counts = Counter(prefixes[place][0] for place in opening)
    known = {line.speaker for line in lines if line.speaker}
    has_headers = bool(known)
    # A typist may open every turn in lower case, but then several people do so again and again.
    regulars = [name for name in counts if counts[name] > 1 and _is_short(name)]
    nearly_all = len(opening) >= 0.8 * len({*opening, *under_stamps, *_after_stops(lines)})
    in_lower_case = sum(prefixes[place][1][:1].islower() for place in opening)
    is_lower_case = 2 * in_lower_case > len(opening) and (nearly_all or len(regulars) > 1)

    for place in opening:
        name, words = prefixes[place]
        is_refused = prefix_of(lines[place].words)[0] and not split(lines[place].words)[0]
        opens_sentence = is_lower_case or not words[:1].islower()
        if is_refused or (HOLDS_A_STOP.search(name) and not (counts[name] > 1 and opens_sentence)):
            continue
        if has_headers:
            is_name = counts[name] > 1 and looks_like_name(name) and opens_sentence
        elif all_have_one:
            is_name = True
        elif counts[name] > 1 or place in under_stamps:
            is_name = opens_sentence and (_is_short(name) or not words[:1].islower())
        else:
            is_name = opens_sentence and (looks_like_name(name) or (nearly_all and _is_short(name)))
        if is_name:
            known.add(name)
    everywhere = Counter(name for name, words in prefixes.values() if not words[:1].islower())
    known |= {name for name, count in everywhere.items() if count > 1 and looks_like_name(name)}
    return {name.casefold() for name in known}


def _goes_on(line: Line) -> bool:
    """Whether it plainly continues the line above."""
    return line.is_indented or (line.is_wrapped and line.text[0].islower())


def _is_short(name: str) -> bool:
    return looks_like_name(name) or len(name.split()) < 3


def _after_stops(lines: Sequence[Line]) -> list[int]:
    return [place for place, line in enumerate(lines) if line.words and line.follows_stop]


def _may_open_turn(lines: Sequence[Line], place: int, prefixes: Named) -> bool:
    line = lines[place]
    if line.stamp or not place or not lines[place - 1].words:
        return True
    is_under_bare_name = place - 1 in prefixes and not prefixes[place - 1][1]
    if is_under_bare_name:
        return looks_like_name(prefixes[place][0]) and not prefixes[place][1][:1].islower()
    return not (line.is_wrapped or line.is_indented)


def _set_off(lines: Sequence[Line], form: re.Pattern[str]) -> Named:
    """The names that `form` finds, if it opens the first turn and its names are the habit."""
    found = {}
    for place, line in enumerate(lines):
        match = form.fullmatch(line.words)
        name = match["name"].strip() if match else ""
        if match and could_be_name_line(name) and not (SOUND.search(name) or REPLY.fullmatch(name)):
            found[place] = name, match["words"]
    counts = Counter(name for name, _ in found.values())
    named = {}
    for place, (name, words) in found.items():
        is_name = is_bare_name(name) and not lines[place].is_wrapped
        is_regular = counts[name] > 1 and len(name.split()) < 4 and not HOLDS_A_STOP.search(name)
        if is_name or is_regular:
            named[place] = name, words
    openings = len(_after_stops(lines))
    recurring = sum(counts[name] > 1 for name, _ in named.values())
    spoken = sum(bool(line.words) for line in lines)
    is_habit = 2 * len(named) > spoken or (2 * recurring > len(named) and 4 * len(named) > openings)
    return named if is_habit else {}


def _on_their_own(lines: Sequence[Line]) -> Named:
    """The lines that hold only a name, above their words and above or below any stamp."""
    possible = [place for place in range(len(lines) - 1) if _could_head_words(lines, place)]
    counts = Counter(lines[place].words for place in possible)
    recurring = {name for name, count in counts.items() if count > 1}
    # A few words that come round again are a name only where a turn may open.
    opening = Counter(lines[place].words for place in possible if _is_set_apart(lines, place))
    recurring = {name for name in recurring if is_bare_name(name) or opening[name] > 1}

    places: list[int] = []
    for place in possible:
        line = lines[place]
        is_first_words = places and not any(
            other.words for other in lines[places[-1] + 1 : place][:2]
        )
        heads_a_name = lines[place + 1].words in recurring
        is_one_off = is_bare_name(line.words) and _is_set_apart(lines, place) and not heads_a_name
        is_usual = line.words in recurring and (is_bare_name(line.words) or not is_first_words)
        if is_usual or (is_one_off and not is_first_words):
            places.append(place)
    if places and _are_names(lines, places):
        return {place: (lines[place].words, "") for place in places}
    return {}


def _is_set_apart(lines: Sequence[Line], place: int) -> bool:
    line = lines[place]
    is_by_stamp = line.stamp or lines[place + 1].stamp or not lines[place - 1].words
    return line.follows_stop or bool(is_by_stamp)


def _could_head_words(lines: Sequence[Line], place: int) -> bool:
    """The only line between two stamps is words, and so is one that fills the page's width."""
    line = lines[place]
    is_under_stamp = line.stamp or (place and not lines[place - 1].words)
    if is_under_stamp and lines[place + 1].stamp:
        return False
    if lines[place + 1].is_wrapped and not (lines[place + 1].stamp or is_bare_name(line.words)):
        return False
    return could_be_name_line(line.words) and not REPLY.fullmatch(line.words)


def _are_names(lines: Sequence[Line], places: Sequence[int]) -> bool:
    """Whether these lines are names, and not a few short turns or the titles of chapters."""
    names = [lines[place].words for place in places]
    if all(map(LABEL.fullmatch, names)):
        return True
    are_distinct = len(set(names)) == len(names)
    stamps = [place for place, line in enumerate(lines) if line.stamp]
    if stamps and not {stamps[0] - 1, stamps[0], stamps[0] + 1}.isdisjoint(places):
        # Zoom names only the first of a speaker's run of turns.
        return are_name_lines(names, len(stamps) if are_distinct else len(names))
    if are_distinct:
        ends = [lines[place - 1] for place in places[1:]] + [lines[-1]]
        if not all(ENDS_SENTENCE.search(line.words) for line in ends):
            return False
    is_set_apart = 2 * sum(lines[place].follows_stop for place in places) > len(places)
    alternates = 3 * len(places) >= len(lines)
    is_habit = (is_set_apart or alternates) and len(set(names)) > 1
    return is_habit and are_name_lines(names, len(names))
