"""TalkBank's CHAT: `*MOT:<tab>words . •500_2500•`, with its codes taken out."""

import re
from collections.abc import Iterator

from hgf.data.turn import Turn
from hgf.transcripts.source import Source
from hgf.transcripts.timing import from_milliseconds, timed

MAIN_LINE = re.compile(r"^\*([^\s:]{1,40}):(.*(?:\n[\t ].*)*)", re.MULTILINE)
BULLET = re.compile(r"[\x15•](?:%\w+:\"[^\"]*\"_)?(\d+)_(\d+)-?[\x15•]|\b(\d+)_(\d+)\s*$")
CODES = (
    (r"\[[^\[\]]*\]|\([\d:.]+\)|\x15[^\x15]*\x15", " "),  # Comments, retracings and pauses
    (r"&-|&(?=[a-z])", ""),  # A filler is a word.
    (r"(?<!\S)(?:&\S+|0\S*|xxx|yyy|www|\+[\"^<,+≈≋])(?!\S)", " "),  # Events, and words not said
    (r"\+\.\.\.", "..."),
    (r"\+[/\"!.]*([.?])", r"\1"),  # Ways to break off
    (r"@\S+|[<>()^:⌈⌉⌊⌋↑↓↗↘→⇗⇘≈≋∙°∆∇☺ˈˌ\x01\x02]", ""),
    (r"[‡„]", ","),
    (r"[+_]", " "),
    (r"\s+", " "),
    (r" (?=[.,?!])", ""),
)


def recognises(source: Source) -> bool:
    opens = source.text.lstrip().startswith(("@UTF8", "@Begin"))
    return (opens or source.suffix == ".cha") and bool(MAIN_LINE.search(source.text))


def read(source: Source) -> Iterator[Turn]:
    source.require_short_lines()
    for match in MAIN_LINE.finditer(source.text):
        times = [time for bullet in BULLET.findall(match[2]) for time in bullet if time]
        words = BULLET.sub(" ", match[2])
        for code, plain in CODES:
            words = re.sub(code, plain, words)
        # What is left of `xxx ?` is no question.
        turn = Turn(words.strip().lstrip(".,?! "), speaker=match[1])
        yield from from_milliseconds([timed(turn, times[0], times[-1]) if times else turn])
