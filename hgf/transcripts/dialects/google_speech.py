"""JSON from Google Cloud Speech-to-Text, versions 1 and 2."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hgf.data.turn import Turn, channel_name
from hgf.transcripts.source import Source, field
from hgf.transcripts.timing import ending_at, timed
from hgf.transcripts.words import turns_of_words


def recognises(source: Source) -> bool:
    results = _results(source)
    if not isinstance(results, list):
        return False
    # Speechmatics and IBM use these names too, with `content` and `timestamps` inside.
    guesses = [field(result, "alternatives", 0) for result in results]
    keys = {key for guess in guesses if isinstance(guess, dict) for key in guess}
    return bool(keys) and keys.isdisjoint(("content", "timestamps"))


def read(source: Source) -> Iterator[Turn]:
    results = [_keys(result) for result in _results(source) if field(result, "alternatives", 0)]
    if _last_repeats_all(results):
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
            yield ending_at(turn, ends.get(channel, 0), end) if end else turn
        ends[channel] = end


def _last_repeats_all(results: Sequence[Mapping[str, Any]]) -> bool:
    """With speakers, version 1 ends on a result that gives every word again."""
    last = results[-1]["alternatives"][0]
    if not last.get("words"):
        return False
    own_words = str(last.get("transcript") or "").split()
    first = field(results[0], "alternatives", 0, "words", 0)
    opens_alike = (
        first and _word(_keys(first), "").start == _word(_keys(last["words"][0]), "").start
    )
    return not own_words or bool(opens_alike and len(last["words"]) > len(own_words))


def _word(word: Mapping[str, Any], channel: str) -> Turn:
    speaker = word.get("speakerlabel") or word.get("speakertag") or channel
    start = _time(word, "start")
    end = _time(word, "end")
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
