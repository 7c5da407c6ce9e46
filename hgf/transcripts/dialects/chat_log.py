"""A chat with a date before each message, as WhatsApp and Signal export it.

The date says when a message was sent and not where it lies in a recording, so turns get no times.
"""

import re

from hgf.data.turn import Turn
from hgf.files.text import note_left_out
from hgf.transcripts.source import Source
from hgf.transcripts.typed.lines import Line, lines_of, unmarked

DATE = r"\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?"
TIME = r"\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
SENT = re.compile(rf"\[?(?:{DATE},? {TIME}|{TIME},? {DATE})(?:\]:?| [-–]|:)?\s+(?P<rest>.*)")
MESSAGE = re.compile(r"(?:~\s)?(?P<name>[^:\"“]{1,60}):\s*(?P<words>.*)")
# What WhatsApp writes in the place of a message, or after one that was edited
PLACEHOLDER = re.compile(
    r"<[^<> ]* [^<>]*>|(?:image|video|audio|sticker|GIF|document|Contact card) omitted|null"
    r"|(?:This message was deleted|You deleted this message)\.?|\S+ \(file attached\)"
    r"|Messages and calls are end-to-end encrypted.*|Missed (?:voice|video) call.*"
)
EDITED = "<This message was edited>"


def recognises(source: Source) -> bool:
    found = [SENT.fullmatch(unmarked(line)) for line in source.head]
    dated = [match for match in found if match]
    named = sum(bool(MESSAGE.fullmatch(match["rest"])) for match in dated)
    return any(found[:10]) and 3 * named > len(dated) and (named > 1 or bool(found[0]))


def read(source: Source) -> list[Turn]:
    messages: list[tuple[str, list[str]]] = []
    notices: list[Line] = []
    is_in_message = False
    for line in lines_of(source):
        sent = SENT.fullmatch(line.text)
        message = MESSAGE.fullmatch(sent["rest"]) if sent else None
        words = message["words"] if message else line.text
        if sent:
            is_in_message = bool(message)
        if message:
            messages.append((message["name"].strip(), []))
        # On an iPhone, a mark of writing direction opens all that the app itself has written.
        is_the_apps = ": \u200e" in source.lines[line.number - 1] or PLACEHOLDER.fullmatch(words)
        if is_in_message and not is_the_apps:
            messages[-1][1].append(words.removesuffix(EDITED))
        else:
            notices.append(line)
    note_left_out(source.path, [line.text for line in notices])
    return [Turn(" ".join(said).strip(), speaker=name) for name, said in messages]
