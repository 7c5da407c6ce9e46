"""The recordings in several files and folders, each with the transcript that bears its name."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hgf.conversation.recording import TEXT_SUFFIXES
from hgf.errors import UserError
from hgf.files.folders import walk

MEDIA_SUFFIXES = (
    ".3gp", ".aac", ".ac3", ".aif", ".aiff", ".amr", ".au", ".avi", ".caf", ".flac", ".flv",
    ".m2ts", ".m4a", ".m4b", ".m4v", ".mka", ".mkv", ".mov", ".mp2", ".mp3", ".mp4", ".mpeg",
    ".mpg", ".mts", ".mxf", ".oga", ".ogg", ".ogv", ".opus", ".sph", ".ts", ".w64", ".wav",
    ".webm", ".wma", ".wmv",
)  # fmt: skip
RTTM = ".rttm"
# Plain text comes last, since it may have no times.
PREFERRED = sorted(TEXT_SUFFIXES, key=lambda suffix: suffix in (".docx", ".txt", ".md"))
# As in yt-dlp's call.en-GB.vtt and Zoom's call.transcript.vtt
TAG = re.compile(r"\.([a-z]{2}(-[a-z]+)?|transcript)$")


@dataclass(frozen=True)
class Job:
    name: str  # Unique: its path below the folder that all share, less the suffix if it can be
    media: Path | None
    transcript: Path | None
    rttm: Path | None = None


def find_jobs(
    given: Sequence[Path], transcripts: Path | None = None, ignored: Collection[Path] = ()
) -> list[Job]:
    """Where there is no recording at all, each transcript is a job.

    `transcripts` is a folder in which to look, in place of each recording's own.
    """
    named = [path for path in given if not path.is_dir()]
    inside = [
        at / name for path in given if path.is_dir() for at, names in walk(path) for name in names
    ]
    inside = [path for path in inside if path.resolve() not in ignored]
    recordings = [path for path in named if path.suffix.lower() not in (*TEXT_SUFFIXES, RTTM)]
    recordings += [path for path in inside if path.suffix.lower() in MEDIA_SUFFIXES]
    texts = [path for path in named + inside if path.suffix.lower() in TEXT_SUFFIXES]
    if not (recordings or texts):
        raise UserError(f"{given[0]} holds no recordings and no transcripts.")
    names = _names(recordings or texts, given)
    if not recordings:
        return [Job(name, None, path) for path, name in names.items()]

    @cache
    def by_stem(folder: Path) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in sorted(folder.glob("*")):
            if path.resolve() not in ignored:
                for stem in {path.stem.lower(), TAG.sub("", path.stem.lower())}:
                    found[stem].append(path)
        return found

    def beside(media: Path, name: str, suffixes: Sequence[str]) -> Path | None:
        folder = (transcripts / name).parent if transcripts else media.parent
        found = by_stem(folder)[media.name.lower()] + by_stem(folder)[media.stem.lower()]
        found = [path for path in found if path.suffix.lower() in suffixes]
        return min(
            found, key=lambda p: (suffixes.index(p.suffix.lower()), len(p.name)), default=None
        )

    jobs = [Job(n, p, beside(p, n, PREFERRED), beside(p, n, [RTTM])) for p, n in names.items()]
    stems = {stem.lower() for path in recordings for stem in (path.stem, path.name)}
    for path in set(named) & set(texts):
        if stems.isdisjoint({path.stem.lower(), TAG.sub("", path.stem.lower())}):
            raise UserError(f"{path} is named after no recording. Give it as --transcript.")
    return jobs


def _names(paths: Sequence[Path], given: Sequence[Path]) -> dict[Path, str]:
    def whole(path: Path) -> Path:
        return Path(os.path.abspath(path))  # noqa: PTH100 (resolve would follow links)

    root = os.path.commonpath([whole(path if path.is_dir() else path.parent) for path in given])
    below = {whole(path).relative_to(root): path for path in paths}
    stems = Counter(str(name.with_suffix("")).lower() for name in below)
    return {
        path: (
            name if stems[str(name.with_suffix("")).lower()] > 1 else name.with_suffix("")
        ).as_posix()
        for name, path in below.items()
    }
