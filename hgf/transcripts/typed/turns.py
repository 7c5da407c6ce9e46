"""Turns from the lines of a typed transcript. Each line is speech, or a note tells of it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.text import note_left_out
from hgf.transcripts.names import prefix_of
from hgf.transcripts.sounds import has_words, is_spoken
from hgf.transcripts.source import Source
from hgf.transcripts.timing import ending_at
from hgf.transcripts.typed.doubts import Paragraph, account_for, refuse_screenplay
from hgf.transcripts.typed.lines import ENDS_SENTENCE, NOTICE, Line, lines_of
from hgf.transcripts.typed.speakers import take_speakers
from hgf.transcripts.typed.stamps import CLOCK, LEADING, take_stamps

TYPED_SUFFIXES = ("", ".txt", ".text", ".md", ".docx", ".lrc")
DETAIL = re.compile(
    r"\W?(?:title|date|time|duration|location|place|participants|attendees|speakers|source|subject"
    r"|topic|project|language|summary|keywords|(?:audio |video )?file(?: ?name)?|recorded(?: on)?"
    r"|transcribed by|transcriber)",
    re.IGNORECASE,
)
TABLE_HEADER = re.compile(r'(?:"?\w+"?[,;\t])+"?text"?(?:[,;\t]"?\w+"?)*', re.IGNORECASE)
LOOSE_STAMP = re.compile(rf"\[{CLOCK}\]|\(\d{{1,2}}:\d\d:\d\d\)")
CLOSING_STAMP = re.compile(r"#(\d\d):(\d\d):(\d\d)-(\d)#")  # As f4 and MAXQDA write it
PAUSE = re.compile(r"\((?:\.{1,3}|\d+ (?:seconds?|minutes?) pause)\)")
INTERJECTION = re.compile(r"(?<!:)//([^/:]{1,40}): (.*?)//")  # noScribe's overlapping talk
LONGEST_HEADING = 15  # Lines


def recognises(source: Source) -> bool:
    """A file with another suffix is typed text too, if its lines open with stamps."""
    stamps = sum(bool(LEADING.fullmatch(line)) for line in source.head)
    has_stamps = 4 * stamps >= len(source.head) and source.suffix not in (".html", ".htm")
    return source.suffix in TYPED_SUFFIXES or has_stamps


def read(source: Source) -> list[Turn]:
    if source.head and TABLE_HEADER.fullmatch(source.head[0]):
        raise UserError(f"{source.path} is a table. Name it .csv, so that it is read as one.")
    refuse_screenplay(source)
    return read_lines(source, lines_of(source))


def read_lines(source: Source, lines: Sequence[Line], left_out: Sequence[Line] = ()) -> list[Turn]:
    """Find the stamps and the names in `lines`, and join them as turns.

    Args:
        source: The file.
        lines: Its lines, or those that a dialect has kept.
        left_out: Those that the dialect has set aside as not speech.
    """
    notices = [line for line in lines if NOTICE.fullmatch(line.words)]
    lines = [line for line in lines if not NOTICE.fullmatch(line.words)]
    take_stamps(lines)
    counts = Counter(line.words for line in lines)
    titles = {line.number for line in _details_at_top(lines)}
    titles |= {n.number for n in lines if n.is_title and not n.stamp and counts[n.words] == 1}
    left_out = [*left_out, *notices, *(line for line in lines if line.number in titles)]
    lines = [line for line in lines if line.number not in titles]
    take_speakers(lines)
    return turns_of_lines(source, lines, left_out)


def turns_of_lines(source: Source, lines: Sequence[Line], left_out: Sequence[Line]) -> list[Turn]:
    """Join lines whose stamps and speakers are known. The arguments are those of `read_lines`."""
    has_layout = _has_layout(lines)
    paragraphs = source.limited(_paragraphs(lines) if has_layout else _unnamed_paragraphs(lines))
    heading = _heading(paragraphs) if has_layout else 0
    above = [line for paragraph in paragraphs[:heading] for line in paragraph.lines]
    is_timed = any(line.stamp for line in lines)
    if above and not is_timed and _is_mostly_above(above, lines):
        raise source.error(
            above[0].number,
            f"nobody is named for '{above[0].text[:60]}', or for much of the file. Open each turn "
            "with `Name:`, or delete what is not speech.",
        )
    paragraphs = paragraphs[heading:]
    _take_closing_stamps(paragraphs)
    for paragraph in paragraphs:
        text = PAUSE.sub(" ", LOOSE_STAMP.sub(" ", paragraph.turn.text))
        paragraph.turn = replace(paragraph.turn, text=text.strip())
    account_for(source, paragraphs, lines)

    turns = []
    wordless = []
    counts = Counter(paragraph.turn.speaker for paragraph in paragraphs)
    for paragraph in paragraphs:
        turn = paragraph.turn
        # Captions put only sounds in brackets, but a typist also puts talk that overlaps there.
        if is_spoken(turn.text) if turn.speaker else has_words(turn.text):
            turns += _with_interjections(turn)
            continue
        turns.append(replace(turn, text=""))  # Its stamp still ends the turn before.
        if turn.text or (turn.speaker and counts[turn.speaker] == 1):
            wordless.append(paragraph.lines[-1])
    unread = sorted([*left_out, *above, *wordless], key=lambda line: line.number)
    note_left_out(source.path, [line.text for line in unread])
    if is_timed and turns and turns[0].start is None and not turns[0].flags:
        turns[0] = replace(turns[0], start=0.0)
    return [replace(turn, text=" ".join(turn.text.split())) for turn in turns]


def _details_at_top(lines: Sequence[Line]) -> Sequence[Line]:
    """The opening lines, down to the last such as `Date: 1 May` that comes before any speech."""
    counts = Counter(prefix_of(line.words)[0] for line in lines)
    count = 0
    for place, line in enumerate(lines[:-1][:LONGEST_HEADING]):
        name, _ = prefix_of(line.words)
        if line.stamp or line.speaker is not None:
            break
        if DETAIL.fullmatch(name) and counts[name] == 1:
            count = place + 1
        elif ENDS_SENTENCE.search(line.words) or line.is_wrapped or (name and counts[name] > 3):
            break
    return lines[:count]


def _is_mostly_above(above: Sequence[Line], lines: Sequence[Line]) -> bool:
    """Whether what lies above the first name is too much to be a heading."""
    share = sum(len(line.text) for line in above) / sum(len(line.text) for line in lines)
    has_sentences = any(ENDS_SENTENCE.search(line.text) for line in above)
    return (has_sentences and share > 0.25) or (len(above) > LONGEST_HEADING and share > 0.5)


def _has_layout(lines: Sequence[Line]) -> bool:
    """Whether names or stamps open the turns. An odd name, far down the page, does not."""
    if any(line.stamp for line in lines) or any(line.speaker for line in lines[:3]):
        return True
    names = [line.speaker for line in lines if line.speaker is not None]
    return len(names) > 1 and (len(set(names)) < len(names) or 10 * len(names) > len(lines))


def _paragraphs(lines: Sequence[Line]) -> Iterator[Paragraph]:
    """A line with neither a stamp nor a name continues the turn before it."""
    groups: list[list[Line]] = []
    for line in lines:
        is_open = bool(groups) and not groups[-1][-1].words and groups[-1][-1].speaker is None
        names_a_bare_stamp = is_open and not line.stamp
        # One that opens a sentence with a time may well be a new turn.
        opens_with_time = line.follows_stop and re.match(rf"{CLOCK} ?->", line.words)
        opens = line.stamp or line.speaker is not None or opens_with_time
        if groups and (names_a_bare_stamp or not opens):
            groups[-1].append(line)
        else:
            groups.append([line])

    speaker = ""
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        names = [line.speaker for line in group if line.speaker is not None]
        speaker = names[0] if names else speaker
        turn = group[0].stamp or Turn("")
        if following and not following[0].stamp and following[0].words:
            turn = replace(turn, end=None)  # The stamp's span holds the next turn too.
        text = " ".join(line.words for line in group).strip()
        yield Paragraph(replace(turn, speaker=speaker, text=text), group)


def _unnamed_paragraphs(lines: Sequence[Line]) -> Iterator[Paragraph]:
    """Each line is a turn unless it is indented or wrapped. A name must stand out in capitals."""
    wraps = sum(line.is_wrapped for line in lines)
    groups: list[list[Line]] = []
    for line in lines:
        goes_on = line.is_indented or (line.is_wrapped and wraps > 1)
        if groups and goes_on and line.speaker is None:
            groups[-1].append(line)
        else:
            groups.append([line])
    for group in groups:
        first, *rest = group
        speaker = first.speaker if first.speaker and first.speaker.isupper() else ""
        opening = first.text if first.speaker and not speaker else first.words
        text = " ".join([opening, *(line.words for line in rest)])
        yield Paragraph(Turn(text, speaker=speaker), group)


def _heading(paragraphs: Sequence[Paragraph]) -> int:
    """How many paragraphs at the top are a title, or details such as `Date: 1 May`."""
    counts = Counter(paragraph.turn.speaker for paragraph in paragraphs)
    spoken = [paragraph.turn.text for paragraph in paragraphs if paragraph.turn.text]
    has_sentences = 2 * sum(bool(ENDS_SENTENCE.search(text)) for text in spoken) > len(spoken)
    is_timed = any(paragraph.lines[0].stamp for paragraph in paragraphs)
    count = 0
    for place, paragraph in enumerate(paragraphs[:-1]):
        turn = paragraph.turn
        if paragraph.lines[0].stamp or place > count + LONGEST_HEADING:
            break
        if not turn.text:
            continue
        is_sentence = ENDS_SENTENCE.search(turn.text)
        is_one_off = counts[turn.speaker] == 1
        is_summary = is_timed and len(turn.speaker.split()) > 2
        is_label = has_sentences and not is_sentence and max(counts.values()) > 1
        is_detail = is_one_off and (DETAIL.fullmatch(turn.speaker) or is_label or is_summary)
        if paragraph.lines[0].speaker is None or is_detail:
            count = place + 1
        elif is_sentence or not has_sentences:
            break
    return count


def _take_closing_stamps(paragraphs: Sequence[Paragraph]) -> None:
    """Such a stamp is its turn's end, so the turn starts after the stamp before."""
    last = 0.0
    for paragraph in paragraphs:
        turn = paragraph.turn
        stamps = CLOSING_STAMP.findall(turn.text)
        if stamps and turn.start is None:
            hours, minutes, seconds, tenths = map(int, stamps[-1])
            end = 3600 * hours + 60 * minutes + seconds + tenths / 10
            turn = replace(turn, text=CLOSING_STAMP.sub("", turn.text).strip())
            paragraph.turn = ending_at(turn, last, end)
            last = end


def _with_interjections(turn: Turn) -> list[Turn]:
    """The turn, cut wherever somebody else speaks inside it."""
    first, *rest = INTERJECTION.split(turn.text)
    if not rest:
        return [turn]
    turns = [replace(turn, text=first, end=None)]
    for name, said, resumed in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        turns += [Turn(said, speaker=name.strip()), Turn(resumed, speaker=turn.speaker)]
    return turns
