"""JSON from Google Cloud Speech-to-Text, versions 1 and 2."""

from collections.abc import Iterator, Mapping
from typing import Any

from hgf.data.turn import Turn, channel_name
from hgf.transcripts.source import Source, field
from hgf.transcripts.timing import timed
from hgf.transcripts.words import turns_of_words


def recognises(source: Source) -> bool:
    results = _results(source)
    return isinstance(results, list) and any(field(result, "alternatives") for result in results)


def read(source: Source) -> Iterator[Turn]:
    results = [_keys(result) for result in _results(source) if field(result, "alternatives", 0)]
    # With speakers, version 1 ends on a result with no transcript that repeats every word.
    last = results[-1]["alternatives"][0]
    if not last.get("transcript") and last.get("words"):
        results = results[-1:]
    by_channel = len({result.get("channeltag") for result in results}) > 1
    ends: dict[str, Any] = {}
    for result in results:
        best = result["alternatives"][0]
        channel = channel_name(result.get("channeltag", 1) - 1) if by_channel else ""
        end = _time(result, "resultend")
        if best.get("words"):
            yield from turns_of_words(_word(_keys(word), channel) for word in best["words"])
        else:
            turn = Turn(str(best.get("transcript", "")).strip(), speaker=channel)
            yield timed(turn.flagged("time_estimated"), ends.get(channel, 0), end) if end else turn
        ends[channel] = end


def _word(word: Mapping[str, Any], channel: str) -> Turn:
    speaker = word.get("speakerlabel") or word.get("speakertag") or channel
    start, end = _time(word, "start"), _time(word, "end")
    # A time of zero is left out.
    return timed(Turn(str(word["word"]), speaker=str(speaker)), start or (end and 0), end)


def _time(entry: Mapping[str, Any], name: str) -> Any:
    time = entry.get(f"{name}time", entry.get(f"{name}offset"))
    is_split = isinstance(time, dict)  # As the client libraries give it
    return f"{time.get('seconds', 0)}.{time.get('nanos', 0):0>9}" if is_split else time


def _results(source: Source) -> Any:
    return field(source.json, "results") or field(source.json, "response", "results")


def _keys(entry: Mapping[str, Any]) -> dict[str, Any]:
    """One spelling for `startTime` and `start_time`."""
    return {key.replace("_", "").lower(): value for key, value in entry.items()}
