"""Clips in groups that are read in one pass over a file."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

from hgf.data.schema import Clip
from hgf.media.container import UnreadableMedia

CLIPS_PER_PASS = 256  # More than a dialogue has; few enough that workers share a long recording
Key = TypeVar("Key", bound=Hashable)
Result = TypeVar("Result")


def by_file(clips: Mapping[Key, Clip]) -> list[dict[Key, Clip]]:
    """Cut `clips` into groups, each of one file and in order of time."""
    groups: list[dict[Key, Clip]] = []
    path = None
    for key, clip in sorted(clips.items(), key=lambda item: (item[1].path, item[1].start or 0)):
        if clip.path != path or len(groups[-1]) == CLIPS_PER_PASS:
            groups.append({})
        groups[-1][key] = clip
        path = clip.path
    return groups


def read_each(
    read: Callable[[Sequence[Clip]], Sequence[Result]], clips: Sequence[Clip]
) -> Sequence[Result | UnreadableMedia]:
    """`read` a group of clips at once. If that fails, read each alone, and give its error if any.

    So damage in one stretch of a file costs only the clips that it touches.
    """
    try:
        return read(clips)
    except UnreadableMedia as fault:
        if len(clips) == 1:
            return [fault]
    results: list[Result | UnreadableMedia] = []
    for clip in clips:
        results += read_each(read, [clip])
    return results
