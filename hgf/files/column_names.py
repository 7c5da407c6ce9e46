"""The names that other tools give to our columns."""

import re
from collections.abc import Iterable
from functools import lru_cache

UNIT = "(?:in)?(?:s|secs?|seconds|ms|millis|milliseconds|ticks)?"
# Patterns for names without their case, spaces, dots or underscores, the likeliest first
USUAL = {
    "text": (
        "text", "content", "transcript(?:ion)?", "utterance", "message(?:text|body|content)?",
        "body", "sentence", "display(?:text)?", "punct(?:uatedword)?", "word", "value",
    ),
    "speaker": (
        "speaker(?:name)?", "speaker(?:label|id|tag)", "parentspeaker(?:name|label|id)?",
        "(?:author|sender|from|participant)(?:name)?", "user(?:profilereal)?name",
        "character|actor|who", "(?:author|participant|speaker)?role", "user",
        "(?:author|sender|participant|user)id", "name",
    ),
    "dialogue": (
        "dialog(?:ue)?(?:id)?", "conv(?:ersation)?(?:id)?",
        "(?:call|chat|meeting|interview|session|thread)id",
    ),
    "start": (
        f"(?:start|begin|onset)(?:time|offset|timestamp)?{UNIT}", "timespan",
        "(?:timestamps?)?from", f"(?:offset|time|timestamp|timecode|ts){UNIT}",
    ),
    "end": (f"(?:end|stop)(?:time|offset|timestamp|ts)?{UNIT}", "(?:timestamps?)?to", "offset"),
    "duration": (f"dur(?:ation)?{UNIT}",),
}  # fmt: skip


@lru_cache  # Every row of a table asks for the same few.
def column_name(heading: str) -> str:
    """A heading in lower_snake_case, which is how a row names its cells."""
    return re.sub(r"[\s_\ufeff-]+", "_", heading.casefold()).strip("_")


def usual_names(ours: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that usually mean our column `ours`, the likeliest first."""
    squashed = {name: re.sub(r"[\W_]", "", name.casefold()) for name in names}
    found = []
    for pattern in USUAL[ours]:
        found += [name for name, letters in squashed.items() if re.fullmatch(pattern, letters)]
    return found
