"""A chat with a date or a time of day before each message: WhatsApp, Signal, Zoom, LINE or IRC.

That says when a message was sent and not where it lies in a recording, so turns get no times.
"""

import re
from dataclasses import dataclass

from hgf.data.turn import Turn
from hgf.files.text import note_left_out
from hgf.transcripts.source import Source
from hgf.transcripts.typed.doubts import ADVICE
from hgf.transcripts.typed.lines import Line, lines_of, unmarked

DATE = r"\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?"
TIME = r"\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
DATED = rf"\[?(?:{DATE},? {TIME}|{TIME},? {DATE})(?:\]:?| [-–]|:)?\s+"
DAY = rf"(?:\w{{2,9}}, {DATE}|{DATE} ?\(?[^\W\d]{{1,9}}\)?)$"
NAME = r"(?P<name>[^:\"“\t]{1,60}?)"
# What an app writes in the place of a message
PLACEHOLDER = re.compile(
    r"<[^<> ]* [^<>]*>|(?:image|video|audio|sticker|GIF|document|Contact card) omitted|null"
    r"|(?:This message was deleted|You deleted this message)\.?|\S+ \(file attached\)"
    r"|Messages and calls are end-to-end encrypted.*|Missed (?:voice|video) call.*"
    r"|\[(?:Photo|Sticker|Video|File|Voice message)\]"
    r"|(?:Reacted to|Replying to|Removed a \S+ reaction from) \".*\"(?: with \S+)?"
)
EDITED = "<This message was edited>"


@dataclass(frozen=True)
class Layout:
    """How an app writes its log. Its patterns are for the start of a line.

    Args:
        entry: What opens a message or a notice. Any other line continues the entry above.
        sender: What follows that in a message. Its group `name` is the speaker.
        sign: A line that the file must have, where a typed transcript could look the same.
        has_notices: Whether the app writes entries of its own, which have no sender.
    """

    entry: str
    sender: str
    sign: str = ""
    has_notices: bool = True

    def message(self, line: str) -> re.Match[str] | None:
        return re.match(rf"(?:{self.entry}){self.sender}", line)


WHATSAPP = Layout(DATED, rf"(?:~\s)?{NAME}:\s*")  # Signal's too
ZOOM_SAVED = Layout(
    r"\d\d:\d\d:\d\d\s+", rf"From\s+{NAME}(?:\s+[Tt]o\s[^:]*)?\s*:\s*", has_notices=False
)
ZOOM_RECORDED = Layout(rf"{TIME}\t", rf"{NAME}:\t", sign=rf"{TIME}\t.*:\tRe(?:acted|plying) to \"")
LINE = Layout(rf"{TIME}\t|{DAY}", rf"{NAME}\t", sign=DAY)
IRC = Layout(r"\[?\d\d:\d\d(?::\d\d)?\]? |===|---|\*\*\*", r"<[ @+]?(?P<name>[^<>\s]+)>\s*")
LAYOUTS = (WHATSAPP, ZOOM_SAVED, ZOOM_RECORDED, LINE, IRC)


def recognises(source: Source) -> bool:
    return _layout(source) is not None


def read(source: Source) -> list[Turn]:
    layout = _layout(source)
    assert layout
    messages: list[tuple[str, list[str]]] = []
    notices: list[Line] = []
    is_in_message = False
    for line in lines_of(source):
        raw = source.lines[line.number - 1]
        message = layout.message(line.text)
        words = line.text[message.end() :] if message else line.text
        if message:
            messages.append((message["name"].strip(), []))
        if re.match(layout.entry, line.text) or re.match(layout.entry, raw):
            is_in_message = bool(message)
            if not (message or layout.has_notices):
                raise source.error(line.number, f"'{line.text[:60]}' names no sender. {ADVICE}")
        # On an iPhone, a mark of writing direction opens all that the app itself has written.
        is_the_apps = ": \u200e" in raw or PLACEHOLDER.fullmatch(words)
        if is_in_message and not is_the_apps:
            messages[-1][1].append(words.removesuffix(EDITED))
        else:
            notices.append(line)
    note_left_out(source.path, [line.text for line in notices])
    return [Turn(" ".join(said).strip(), speaker=name) for name, said in messages]


def _layout(source: Source) -> Layout | None:
    """The layout that opens one of the first lines, and names a sender in many of its entries."""
    lines = [unmarked(line) for line in source.head]
    for layout in LAYOUTS:
        if not any(re.match(layout.entry, line) for line in lines[:10]):
            continue
        entries = [line for line in lines if re.match(layout.entry, line)]
        messages = sum(bool(layout.message(line)) for line in entries)
        is_habit = 3 * messages > len(entries) and (messages > 1 or layout.message(lines[0]))
        if is_habit and any(re.match(layout.sign, line) for line in lines):
            return layout
    return None
