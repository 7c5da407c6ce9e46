"""Turns from any JSON or JSONL that holds a list of messages, segments or single words."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from hgf.compute.progress import note
from hgf.conversation.from_table import turns_of_rows, with_loose_times
from hgf.conversation.table_columns import under_our_names
from hgf.corpora.columns import Columns, needed
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.records import RecordList, record_lists
from hgf.files.sheets import Row, rows_of
from hgf.files.text import note_left_out, printable
from hgf.transcripts.names import with_names
from hgf.transcripts.readers import cleaned
from hgf.transcripts.sounds import has_words, is_spoken
from hgf.transcripts.source import Source, field
from hgf.transcripts.timing import counts_milliseconds, from_milliseconds, in_seconds, timed
from hgf.transcripts.words import PUNCTUATION, punctuated, turns_of_words

# The `type` or `subtype` of a record that nobody said, in ElevenLabs and Slack
EVENT = re.compile(
    r"spacing|audio_event|(?:channel|group)_(?:join|leave|topic|purpose|name|archive)"
)
# A recogniser's other fields are scores and tokens, which nobody wants in a result.
OF_A_SEGMENT = ("start", "end", "speaker", "text", "dialogue", "label", "checked")
SENT = ("timestamp_ms", "timestamp", "ts", "date", "created_at")
FEWEST_WORDS = 20


def turns_of_json(source: Source, columns: Columns) -> list[Turn]:
    """Read the list that is likeliest to hold the turns, or the one that has these `columns`."""
    mapped = {name for name in needed(columns, required=()) if not name.startswith("parent.")}
    chosen, *others = record_lists(source.path, source.json, lambda names: mapped <= set(names))
    rows = _rows(source, chosen, columns)
    if not {"media", "audio_clip"}.isdisjoint(rows[0].columns):
        return turns_of_rows(rows, source.path.parent)

    is_timed = any(row["start"] or row["end"] for row in rows)
    are_words = is_timed and (chosen.holds_single_words or _are_single_words(rows))
    rows = _spoken(source, rows, is_timed, are_words)
    if is_timed:
        turns = _timed_turns(source, rows, are_words, others)
    else:
        turns = turns_of_rows(_oldest_first(rows), source.path.parent)
    _note_other_lists(source, chosen, others)
    return with_names(turns)


def _rows(source: Source, records: RecordList, columns: Columns) -> list[Row]:
    rows = rows_of(records.records(), str(source.path), verbatim=True)
    if "channel" in rows[0].columns and "media" not in rows[0].columns and "channel" not in columns:
        # It may count from 1, or be a chat room. But it tells speakers apart if nothing else does.
        are_several = len({row["channel"] for row in rows}) > 1
        if are_several and rows[0]["channel"].isdecimal() and not records.has("speaker"):
            columns = {"speaker": ["channel"], **columns}
        columns = {**columns, "channel": []}
    return under_our_names(rows, columns, is_json=True)


def _spoken(source: Source, rows: Sequence[Row], is_timed: bool, are_words: bool) -> list[Row]:
    """Without events, sounds and empty records. A note tells of those that held words."""
    is_discord = any(row["type"] == "Default" and row["author.name"] for row in rows)
    spoken = []
    left_out = []
    for row in rows:
        text = row["text"]
        is_speech = has_words(text) if is_timed else is_spoken(text)
        is_punctuation = are_words and PUNCTUATION.fullmatch(text)
        is_event = any(EVENT.fullmatch(row[name]) for name in ("type", "subtype"))
        is_event = is_event or (is_discord and row["type"] not in ("Default", "Reply"))
        if (is_speech or is_punctuation) and not is_event:
            spoken.append(row)
        else:
            left_out.append(text if is_timed else text or f"record {row.number}, with no words")
    if not spoken:
        raise UserError(
            f"{source.path} holds no turns: no record has words as its text. Its columns are "
            f"{rows[0].listed_columns()}."
        )
    note_left_out(source.path, left_out)
    return spoken


def _oldest_first(rows: list[Row]) -> list[Row]:
    """Messenger and Instagram list the newest message first."""
    column = next((name for name in SENT if name in rows[0].columns), "")
    sent = [row[column] for row in rows]
    can_be_sorted = all(re.match(r"\d{10}|\d{4}-\d\d-\d\d", time) for time in sent)
    if can_be_sorted and sent[0] > sent[-1] and all(a >= b for a, b in pairwise(sent)):
        note(f"{rows[0].path} has its newest message first, so it was read backwards.")
        return rows[::-1]
    return rows


def _timed_turns(
    source: Source, rows: list[Row], are_words: bool, others: Sequence[RecordList]
) -> list[Turn]:
    if are_words:
        turns = [Turn(r["text"], speaker=r["speaker"], dialogue=r["dialogue"]) for r in rows]
    else:
        names = [name for name in rows[0].columns if name in OF_A_SEGMENT]
        bare = []
        for row in rows:
            cells = {name: row[name] for name in names if name not in ("start", "end")}
            bare.append(replace(row, columns=names, cells=cells))
        turns = turns_of_rows(bare, source.path.parent)
    turns = [timed(turn, row["start"], row["end"]) for turn, row in zip(turns, rows, strict=True)]
    if not any(turn.speaker for turn in turns):
        turns = _with_speakers_listed_apart(source, turns, others)

    is_assemblyai = field(source.json, "audio_url") is not None
    turns = from_milliseconds(turns) if is_assemblyai else in_seconds(turns, source.path)
    if counts_milliseconds(turns):
        raise UserError(
            f"{source.path} counts time in neither seconds nor milliseconds. Convert its times, "
            "or leave them out with --column start= --column end="
        )
    if are_words:
        words = punctuated(turns, field(source.json, "text"))
        turns = []
        for _, dialogue in groupby(words, key=lambda word: word.dialogue):
            turns += cleaned(source, turns_of_words(dialogue))
    return _by_time(with_loose_times(turns, source.path))


def _by_time(turns: Sequence[Turn]) -> list[Turn]:
    """Each dialogue's turns by their starts, and the dialogues in the order that they came."""
    places = {dialogue: n for n, dialogue in enumerate({turn.dialogue: 0 for turn in turns})}
    return sorted(turns, key=lambda turn: (places[turn.dialogue], turn.start or 0))


def _are_single_words(rows: Sequence[Row]) -> bool:
    if "word" in rows[0].headings or rows[0]["type"] == "word":
        return not any(" " in row["text"] for row in rows[:FEWEST_WORDS])
    # Chinese and Japanese have no spaces, so only words in an alphabet count.
    single = sum(bool(re.fullmatch(r"[^\s\u0e00-\u0eff\u3000-\uffff]+", r["text"])) for r in rows)
    sentences = sum(row["text"].endswith((".", "?", "!")) for row in rows)
    return len(rows) >= FEWEST_WORDS and single >= 0.95 * len(rows) and 2 * sentences < len(rows)


def _with_speakers_listed_apart(
    source: Source, turns: list[Turn], others: Sequence[RecordList]
) -> list[Turn]:
    """Some recognisers say who spoke when in a second list. A turn's middle then decides."""
    for records in others:
        is_of_speakers = "speaker" in " ".join([records.name, *records.fields]).lower()
        if records.has("text") or not (is_of_speakers and records.has("start")):
            continue
        spans = _speaker_spans(source, records)
        if not spans:
            continue
        starts = [span.start or 0 for span in spans]
        named = []
        for turn in turns:
            middle = ((turn.start or 0) + (turn.end or turn.start or 0)) / 2
            span = spans[max(0, bisect_right(starts, middle) - 1)]
            named.append(replace(turn, speaker=span.speaker))
        return named
    return turns


def _speaker_spans(source: Source, records: RecordList) -> list[Turn]:
    rows = rows_of(records.records(), str(source.path), verbatim=True)
    rows = under_our_names(rows, {"text": []}, is_json=True)
    spans = [timed(Turn("", speaker=row["speaker"]), row["start"]) for row in rows]
    known = [span for span in spans if span.speaker and span.start is not None]
    return sorted(known, key=lambda span: span.start or 0)


def _note_other_lists(source: Source, chosen: RecordList, others: Sequence[RecordList]) -> None:
    """Lists above or below the chosen one, and lists of single words, say the same again."""
    left_out = []
    for records in others:
        is_nested = records.name.startswith(chosen.name) or chosen.name.startswith(records.name)
        if records.has("text") and not (is_nested or records.holds_single_words):
            left_out.append(records.name)
    if left_out:
        lists = ", ".join(left_out[:5])
        note(printable(f"{source.path}: read the list {chosen.name}, and left out {lists}."))
