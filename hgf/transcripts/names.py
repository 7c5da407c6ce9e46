"""Speakers' names, told apart from words that merely hold a colon or stand on a short line."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from hgf.data.turn import Turn

# `Ann: `, `[SPEAKER_00]: ` or `Dr. Li (host): `, but not the colon in a time or a URL
PREFIX = re.compile(
    r"(?:\[(?P<bracketed>[^\[\]]{1,60})\]|(?P<bare>[^\s:：!?\"“\[][^:：!?\"“]{0,79}?))"
    r"\s?(?::(?!//|(?<=\d:)\d)|：)\s*"
)
MOST_WORDS = 5  # But for a name that recurs: people put their title and firm in a meeting's name
FEW_TURNS = 8
PARTICLES = {"and", "&", "de", "del", "der", "di", "da", "la", "le", "van", "von", "bin", "al"}
# Where everything is in capitals, only such words tell a clause from a name.
CLAUSE_WORDS = {
    "I", "YOU", "WE", "IS", "ARE", "WAS", "THIS", "THAT", "HERE", "HERE'S", "SAY", "SAID",
}  # fmt: skip
NameSplitter = Callable[[str], tuple[str, str]]


def name_splitter(openings: Sequence[str]) -> NameSplitter:
    """Split a line into speaker and words, by the habits of the lines that open this file's turns.

    Where most turns have a name, a doubtful prefix is one too. Where few do, it is just words.
    """
    counts = Counter(name.casefold() for line in openings if (name := prefix_of(line)[0]))
    usual = 2 * counts.total() >= len(openings)
    all_capitals = 2 * sum(line.isupper() for line in openings) > len(openings)

    def is_name(name: str, line: str) -> bool:
        recurs = counts[name.casefold()] > 1
        name = name.split(" (")[0]  # Less a remark, as in `ANN (whispering)`
        words = name.split()
        if len(words) > MOST_WORDS:
            return usual and recurs
        if name.isupper() and len(words) > 1 and not CLAUSE_WORDS.isdisjoint(words):
            return usual and recurs
        if usual:
            is_habit = recurs or counts.total() == len(openings)
            return is_habit or looks_like_name(name) or len(words) == 1
        stands_out = line.startswith("[") or (name.isupper() and not all_capitals)
        return stands_out or (recurs and looks_like_name(name))

    def split(line: str) -> tuple[str, str]:
        name, words = prefix_of(line)
        return (name, words) if name and is_name(name, line) else ("", line)

    return split


def with_names(turns: Sequence[Turn]) -> list[Turn]:
    """Take prefixes for speakers, unless the file names its speakers in another way."""
    if any(turn.speaker for turn in turns):
        return list(turns)
    split = name_splitter([turn.text for turn in turns if turn.text])
    named = []
    for turn in turns:
        name, words = split(turn.text)
        named.append(replace(turn, speaker=name, text=words))
    return named


def prefix_of(line: str) -> tuple[str, str]:
    """What could be a name, and the words after it."""
    match = PREFIX.match(line)
    name = (match["bracketed"] or match["bare"]).strip() if match else ""
    return (name, line[match.end() :]) if match and name else ("", line)


def looks_like_name(name: str) -> bool:
    """Whether it is a few words, none of them in lower case but for such as `van`."""
    words = name.split()
    is_short = 0 < len(words) <= MOST_WORDS and len(name) <= 60
    return is_short and all(not word[0].islower() or word in PARTICLES for word in words)


def could_be_name_line(line: str) -> bool:
    """Whether the line is short, and is not punctuated as speech."""
    return 0 < len(line) <= 80 and not re.search(r"[:：!?。，]|[.,…]$", line)


def are_name_lines(lines: Sequence[str], turns: int) -> bool:
    """Whether lines that have the same place in their turns are names, and not first words."""
    counts = Counter(filter(could_be_name_line, lines))
    recurring = sum(count for count in counts.values() if count > 1)
    are_all_names = len(lines) == turns == sum(map(looks_like_name, counts.elements()))
    # In a few turns, nobody need speak twice.
    return 2 * recurring > turns or (0 < turns <= FEW_TURNS and are_all_names)
