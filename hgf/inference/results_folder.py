"""A folder with a result for each conversation, in which nobody's work is ever lost."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from hgf.compute.progress import note
from hgf.conversation.earlier_edits import is_same_conversation
from hgf.conversation.options import ReadOptions
from hgf.data.store import file_digest
from hgf.errors import UserError
from hgf.files.backups import keep_backup
from hgf.files.paths import is_within, way_between, whole
from hgf.inference.file_kinds import read_quietly
from hgf.inference.pairing import Job
from hgf.results.result import Result
from hgf.writing.file_formats import Format
from hgf.writing.run_record import RECORD, Entry, RunRecord
from hgf.writing.saving import save_result


class ResultsFolder:
    """Saves results, and knows which are finished.

    Args:
        folder: It is made when the first result is saved.
        form: The format of the results.
        within: A folder outside which no link may lead.
    """

    def __init__(self, folder: Path, form: Format, within: Path | None = None) -> None:
        self.folder = folder
        self.form = form
        self.within = within
        self._require_within(folder / RECORD)
        self.record = RunRecord(folder)
        self._names = {}  # Each source's latest result
        for name, entry in self.record.entries.items():
            if name.endswith(form.suffix):
                self._names[entry.source] = name

    def finished(self, job: Job, state: str) -> Path | None:
        """The job's result, if it is there and was made in this `state`."""
        name = self._recorded_name(job)
        if name and self.record.entries[name].state == state and (self.folder / name).is_file():
            return self.folder / name
        return None

    def make(self, job: Job, state: str, label: Callable[[Path | None], Result]) -> Path:
        """Label the job and save it, over an earlier result only if that is of the same talk.

        Args:
            job: What is to be labelled.
            state: What `finished` is to know the result by.
            label: It makes the result, with the edits from the earlier one that it is given.
        """
        usual = self.folder / (job.name + self.form.suffix)
        self._require_within(usual)
        name = next(name for name in self._names_for(job) if not self._is_anothers(name, job))
        path = self.folder / name
        if path.exists() and name not in self.record.entries and not _is_result(path):
            raise UserError(f"{path} is not a result of hgf's. Move it, or name another folder.")
        if job.transcript and usual.exists() and usual.samefile(job.transcript):
            save_result(label(None), self.form, usual)  # A result, labelled again where it lies
            return usual

        result = label(path if self._holds_edits(name) else None)
        name = next(name for name in self._names_for(job) if self._may_take(name, job, result))
        if not (self.folder / name).exists() and self.folder / name != usual:
            note(f"{usual} is of another conversation, so this one is saved as {name}.")
        self._save(name, job, state, result)
        return self.folder / name

    def _save(self, name: str, job: Job, state: str, result: Result) -> None:
        path = self.folder / name
        earlier = self.record.entries.get(name, Entry())
        entry = Entry("", self._way_to(job), stamp(job.source), "", self._holds_edits(name))
        may_lose_work = entry.holds_edits or earlier.source_stamp != entry.source_stamp
        if self._is_touched(name):  # Not every change by hand can be seen, or carried over.
            note(f"{path} may hold work of yours, so a copy is kept as {keep_backup(path).name}.")
            may_lose_work = False
        self.record.add(name, entry)  # It is ours even if the run is killed while it is written.
        self._names[entry.source] = name
        save_result(result, self.form, path, keep_edits=may_lose_work)
        self.record.add(name, replace(entry, state=state, written=file_digest(path)))

    def _is_touched(self, name: str) -> bool:
        """Whether that file is there, and is not as a run left it."""
        path = self.folder / name
        return path.exists() and file_digest(path) != self.record.entries.get(name, Entry()).written

    def _holds_edits(self, name: str) -> bool:
        if not (self.folder / name).exists():
            return False
        return self._is_touched(name) or self.record.entries[name].holds_edits

    def _recorded_name(self, job: Job) -> str | None:
        source = self._way_to(job)
        name = self._names.get(source)
        return name if name and self.record.entries[name].source == source else None

    def _names_for(self, job: Job) -> Iterator[str]:
        """Such as call.csv, and then call_feb.csv and call_feb_2.csv, after the source's folder."""
        if recorded := self._recorded_name(job):
            yield recorded
        yield job.name + self.form.suffix
        longer = f"{job.name}_{whole(job.source).parent.name}"
        yield longer + self.form.suffix
        for number in count(2):
            yield f"{longer}_{number}{self.form.suffix}"

    def _is_anothers(self, name: str, job: Job) -> bool:
        """Whether the record says that this result is of another source, which is still there."""
        self._require_within(self.folder / name)
        source = self.record.entries.get(name, Entry()).source
        if source in ("", self._way_to(job)) or not (self.folder / name).exists():
            return False
        return (self.folder.resolve() / source).exists()

    def _may_take(self, name: str, job: Job, result: Result) -> bool:
        """Whether that file is absent, or is an earlier result of this very conversation."""
        path = self.folder / name
        entry = self.record.entries.get(name)
        if self._is_anothers(name, job):
            return False
        if not path.exists():
            return True
        if entry is None and not _is_result(path):
            return False
        if entry and (entry.source, entry.source_stamp) == (self._way_to(job), stamp(job.source)):
            return True
        # The source has changed, has moved, or was never recorded. Only the words can tell.
        earlier = read_quietly(path, ReadOptions())
        if earlier is None:
            return True  # It is damaged, and a copy is kept.
        old = earlier.turns
        new = result.conversation.turns
        return is_same_conversation(old, new) or is_same_conversation(new, old)

    def _way_to(self, job: Job) -> str:
        return way_between(self.folder.resolve(), job.source.parent.resolve() / job.source.name)

    def _require_within(self, path: Path) -> None:
        if not is_within(self.within, path):
            raise UserError(f"{path.name} would be saved outside the folder. Remove the link.")


def stamp(path: Path) -> str:
    """It changes whenever the file does. It is empty for a file that is not there."""
    try:
        facts = path.stat()
    except (OSError, ValueError):
        return ""
    return f"{facts.st_size} {facts.st_mtime_ns}"


def _is_result(path: Path) -> bool:
    transcript = read_quietly(path, ReadOptions())
    return transcript is not None and transcript.result_rows is not None
