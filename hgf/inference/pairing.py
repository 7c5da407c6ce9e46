"""Which recordings and transcripts belong together. Every file is paired, alone, or left out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hgf.conversation.options import ReadOptions
from hgf.errors import UserError
from hgf.files.paths import shared_folder, whole
from hgf.inference.file_kinds import Kind, Survey
from hgf.inference.file_names import (
    meeting_name,
    names_answered_to,
    recording_rank,
    transcript_rank,
)


@dataclass(frozen=True)
class Job:
    """One conversation to label: a recording, a transcript, or both.

    Args:
        name: Its path below the folder that all inputs share, less the suffix if that is unique.
        rttm: A file that says who speaks when.
        clips: The media files that a table names.
    """

    name: str
    media: Path | None
    transcript: Path | None
    rttm: Path | None = None
    clips: tuple[Path, ...] = ()

    @property
    def source(self) -> Path:
        """The file that it is named after."""
        source = self.media or self.transcript
        assert source is not None
        return source

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.media, self.transcript, self.rttm, *self.clips) if path]


@dataclass(frozen=True)
class Listing:
    """Each file is in one of the `jobs`, among the `results`, or `left_out` for a reason."""

    jobs: list[Job]
    results: list[Path]
    left_out: dict[Path, str]


def find_jobs(
    given: Sequence[Path],
    transcripts: Path | None = None,
    options: ReadOptions | None = None,
    within: Path | None = None,
) -> Listing:
    """Sort the files into conversations.

    Args:
        given: Files and folders. A file that is named is read whatever its suffix, even a result.
        transcripts: A folder in which to find each recording's transcript, in place of its own.
        options: How to read tables, and which language's subtitles to prefer.
        within: A folder outside which no link, and no path in a table, may lead.
    """
    survey = Survey(given, options or ReadOptions(), within)
    root = shared_folder(given)
    recordings = survey.all_of(Kind.recording)
    texts = survey.all_of(Kind.transcript)
    if transcripts:
        survey.walk(transcripts)

    jobs = []
    shelves: dict[Path, dict[str, list[Path]]] = {}
    for media, *other_views in _meetings(recordings):
        for other in other_views:
            survey.leave_out(other, f"the same meeting as {media.name}")
        folder = media.parent
        if transcripts:
            folder = transcripts / whole(folder).relative_to(root)
        if folder not in shelves:
            shelves[folder] = _by_recordings_name(folder)
        jobs.append(_paired(media, shelves[folder], survey))

    paired = {whole(path) for job in jobs for path in job.files}
    for path in texts:
        if whole(path) not in paired and (survey.is_named(path) or not survey.is_left_out(path)):
            jobs.append(Job("", None, path, clips=survey.clips_of(path)))
    if len(survey.named) == len(given) == len(jobs) == 2 and len(recordings) == len(texts):
        raise UserError(f"{texts[0]} is named after no recording. Give it as --transcript.")

    # A recording that a table names is heard through that table.
    clips = {whole(clip) for job in jobs for clip in job.clips} - survey.named
    jobs = [job for job in jobs if job.transcript or whole(job.source) not in clips]
    used = {whole(path) for job in jobs for path in job.files}
    return Listing(_with_names(jobs, root), survey.all_of(Kind.result), survey.left_out(used))


def _meetings(recordings: Sequence[Path]) -> list[list[Path]]:
    """The recordings in groups, the best of each first. Only Zoom's files share a group."""
    groups: dict[Path, list[Path]] = defaultdict(list)
    for path in recordings:
        groups[whole(path).with_name(meeting_name(path) or path.name)].append(path)
    return [sorted(group, key=recording_rank) for group in groups.values()]


def _by_recordings_name(folder: Path) -> dict[str, list[Path]]:
    """The folder's files, under each name that their recording could have."""
    shelf = defaultdict(list)
    for path in sorted(folder.glob("[!.]*")):
        for name in names_answered_to(path):
            shelf[name].append(path)
    return shelf


def _paired(media: Path, shelf: dict[str, list[Path]], survey: Survey) -> Job:
    """The recording with the best of the transcripts that bear its name."""
    found = []
    for name in (media.name, media.stem, meeting_name(media)):
        found += [path for path in shelf.get(name.lower(), []) if path not in found]
    rttm = next((path for path in found if survey.kind_of(path) is Kind.rttm), None)
    choices = [path for path in found if survey.kind_of(path) is Kind.transcript]
    if not choices:
        return Job("", media, None, rttm)
    preferred = [path for path in choices if survey.is_named(path)] or choices
    chosen = min(preferred, key=lambda path: transcript_rank(path, survey.options.language))
    for other in choices:
        if other != chosen:
            survey.leave_out(other, f"{media.name} is read with {chosen.name}")
    return Job("", media, chosen, rttm, survey.clips_of(chosen))


def _with_names(jobs: list[Job], root: Path) -> list[Job]:
    paths = [whole(job.source).relative_to(root) for job in jobs]
    short = [path.with_name(meeting_name(path) or path.stem) for path in paths]
    uses = Counter(str(name).lower() for name in (*short, *paths))
    named = []
    for job, path, name in zip(jobs, paths, short, strict=True):
        is_unique = uses[str(name).lower()] == 1
        named.append(replace(job, name=(name if is_unique else path).as_posix()))
    return sorted(named, key=lambda job: job.name)
