"""The recording that a prediction is asked for: a file, or arrays in a file that soon goes."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from hgf.errors import UserError
from hgf.files.signatures import begins_as_recording, refuse_unread_kinds
from hgf.media.arrays import Media, Timed, write_recording
from hgf.media.container import UnreadableMedia
from hgf.media.probe import Probe, probe
from hgf.transcripts.readers import SUFFIXES

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".numbers")
TEXT_SUFFIXES = (*SUFFIXES, *TABLE_SUFFIXES, ".html", ".htm")
GivenMedia = str | PathLike[str] | Media | Timed


@dataclass(frozen=True)
class Recording:
    """A file with sound or picture, and what probing found in it."""

    path: Path
    name: str  # For messages
    holds: Probe
    is_temporary: bool = False


@contextmanager
def opened(media: GivenMedia | None) -> Iterator[Recording | None]:
    """The recording, checked. Arrays are written to a file that lasts as long as the block."""
    if media is None or (isinstance(media, str) and not media):
        yield None
    elif isinstance(media, str | PathLike):
        path = Path(media).expanduser()
        try:
            yield _checked(path)
        except UnreadableMedia as error:
            raise UserError(f"{path} cannot be read: {error}.") from error
    else:
        with tempfile.TemporaryDirectory(prefix="hgf-") as folder:
            path = write_recording(media, Path(folder))
            yield Recording(path, "the media", probe(path), is_temporary=True)


def _checked(path: Path) -> Recording:
    if path.suffix.lower() in TEXT_SUFFIXES:
        raise UserError(f"{path} is not a recording, and a transcript has been given already.")
    if path.is_file():
        refuse_unread_kinds(path)
    found = probe(path)
    if not found.exists:
        raise UserError(f"{path} is not a file. A recording is a local file, never a URL.")
    if not (found.channels or found.has_video):
        reason = found.audio_fault or found.video_fault or "it has neither sound nor picture"
        if (found.audio_fault or found.video_fault) and begins_as_recording(path):
            # FFmpeg says only "invalid data" of a recording whose end is missing.
            reason += ". It may be cut off, so copy or export it again"
        raise UnreadableMedia(reason)
    return Recording(path, str(path), found)
