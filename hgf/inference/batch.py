"""Many conversations in one run. Whatever goes wrong with one, the rest go on."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from hgf.compute.progress import collecting_notes, note
from hgf.conversation.conversation import Conversation
from hgf.conversation.earlier_edits import is_same_conversation
from hgf.conversation.options import ReadOptions
from hgf.data.result_columns import OF_THE_MEDIA
from hgf.data.store import digest, file_digest
from hgf.errors import UserError
from hgf.files.backups import keep_backup
from hgf.inference.pairing import Job, find_jobs
from hgf.inference.results_folder import ResultsFolder, stamp
from hgf.results.reading import read_result
from hgf.results.result import Result
from hgf.writing.file_formats import FILE_FORMATS, Format, format_for
from hgf.writing.media_links import linked_from
from hgf.writing.saving import require_safe_to_write, save_result

if TYPE_CHECKING:
    from hgf.inference.predictor import Predictor

RESULTS_NAMED = 3  # In the note on earlier results, of which there may be thousands


class FolderRun:
    """The labelling of several files and folders.

    Args:
        model: It is loaded once for all of them.
        given: Recordings, transcripts, results, and folders of them.
        options: How to read each one.
        transcripts: A folder in which to find each recording's transcript, in place of its own.

    Attributes:
        failed: The name of each conversation that could not be labelled, and why not.
        left_out: Each file that was not read, and why not.
    """

    def __init__(
        self,
        model: "Predictor",
        given: Sequence[Path],
        options: ReadOptions,
        transcripts: Path | None = None,
    ) -> None:
        if transcripts and not transcripts.is_dir():
            raise UserError(
                f"{transcripts} is not a folder. For several recordings, name each transcript "
                "after its recording, and put it beside that or in a folder of transcripts."
            )
        model.require_extractors()
        listing = find_jobs(given, transcripts, options)
        if listing.results and not listing.jobs:  # A folder of results is labelled again.
            listing = replace(find_jobs(listing.results, None, options), left_out=listing.left_out)
        _note_left_out(listing.left_out, listing.results)
        if not listing.jobs:
            raise UserError(f"{given[0]} holds no recordings and no transcripts.")
        self.model = model
        self.options = options
        self.jobs = listing.jobs
        self.left_out = listing.left_out | dict.fromkeys(listing.results, "a result of hgf's")
        self.failed: dict[str, str] = {}
        self._finished: dict[str, Result | Path] = {}  # Those on disk are not held in memory.

    def __repr__(self) -> str:
        counts = len(self._finished), len(self.failed), len(self.left_out)
        return "<{} labelled, {} failed, {} files left out>".format(*counts)

    def run(self, out: Path | None = None, form: Format | None = None) -> None:
        """Label them all. `out` is a folder for a file each, or one CSV or JSON file for all."""
        if out is None:
            self.each(lambda job, result: self._finished.update({job.name: result}))
        elif names_one_file(out):
            self._into_table(out, require_joinable(format_for(out, form)))
        else:
            self._into_folder(ResultsFolder(out, format_for(out, form or Format.csv)), {})

    def each(self, use: Callable[[Job, Result], None]) -> None:
        """Label them all, and hand each result to `use` as it comes."""
        self._attempt(self.jobs, lambda job: use(job, label_job(self.model, job, self.options)))

    def rows(self) -> pd.DataFrame:
        """The turns of all that are finished, with a `recording` column."""
        return self.joined(Path()).rows()

    def joined(self, folder: Path) -> Result:
        """All that are finished as one result, whose links to recordings start at `folder`."""
        turns = []
        answers = []
        for name, result in self._results():
            for turn, answer in linked_from(folder, result):
                recording = f"{name}/{turn.recording}" if turn.recording else name
                turns.append(replace(turn, recording=recording))
                answers.append(answer)
        return Result(Conversation(turns, folder=folder), answers)

    def _results(self) -> Iterator[tuple[str, Result]]:
        for job in self.jobs:
            if (found := self._finished.get(job.name)) is not None:
                yield job.name, read_result(found, "utf-8") if isinstance(found, Path) else found

    def _into_folder(self, results: ResultsFolder, edits: Mapping[str, Path]) -> None:
        """`edits` has a result with a person's work for some jobs, by name, from outside it."""
        settings = settings_digest(self.model, self.options)
        states = {}
        for job in self.jobs:
            states[job] = job_state(job, settings)
            if job.name in edits:
                states[job] += file_digest(edits[job.name])
            if path := results.finished(job, states[job]):
                self._finished[job.name] = path
        if self._finished:
            note(f"{len(self._finished)} of {len(self.jobs)} are finished, and are skipped.")

        def work(job: Job) -> None:
            def label(earlier: Path | None) -> Result:
                return label_job(self.model, job, self.options, edits.get(job.name, earlier))

            self._finished[job.name] = results.make(job, states[job], label)

        self._attempt([job for job in self.jobs if job.name not in self._finished], work)

    def _into_table(self, out: Path, form: Format) -> None:
        require_safe_to_write(out, [path for job in self.jobs for path in job.files])
        if out.exists() and not out.is_file():  # A pipe or a device has no folder to work in.
            self.run()
            save_result(self.joined(out.parent), form, out)
            return
        # Each result is saved as it comes, so that even a killed run can be taken up again.
        parts = out.with_name(f".{out.name}.parts")
        earlier = _earlier_table(out)
        try:
            edits = _edits_by_recording(earlier, parts / ".edits") if earlier else {}
            self._into_folder(ResultsFolder(parts, Format.json), edits)
        except KeyboardInterrupt:
            if self._finished and not out.exists():
                save_result(self.joined(out.parent), form, out)
            note(f"Stopped. {len(self._finished)} are finished and kept. Run it again to go on.")
            raise
        if self._finished:
            self._finished = dict(self._results())
            table = self.joined(out.parent)
            old = earlier.conversation.turns if earlier else []
            is_another = bool(old) and not is_same_conversation(old, table.conversation.turns)
            if is_another:
                note(f"{out} held other conversations, and is kept as {keep_backup(out).name}.")
            save_result(table, form, out, keep_edits=not is_another)
        shutil.rmtree(parts, ignore_errors=True)

    def _attempt(self, jobs: Sequence[Job], work: Callable[[Job], None]) -> None:
        for number, job in enumerate(jobs, start=1):
            files = " with ".join(str(path) for path in (job.media, job.transcript) if path)
            speakers = f" and {job.rttm}" if job.rttm and not self.options.speakers else ""
            note(f"[{number}/{len(jobs)}] {files}{speakers}")
            try:
                work(job)
            except BrokenPipeError:  # Nobody is reading any more.
                raise
            except Exception as error:
                is_plain = isinstance(error, UserError | OSError)
                reason = str(error) if is_plain else f"{job.source} could not be read: {error!r}"
                note(f"error: {reason}")
                self.failed[job.name] = reason


def label_job(
    model: "Predictor", job: Job, options: ReadOptions, earlier: Path | None = None
) -> Result:
    """The job's result, with a person's edits from the `earlier` one."""
    options = replace(options, speakers=options.speakers or job.rttm, earlier=earlier)
    return model.read_and_label(job.media, job.transcript, options)


def settings_digest(model: "Predictor", options: ReadOptions) -> str:
    """It changes with the model, or with any option that could change a result."""
    said = vars(options) | {"progress": None, "earlier": None}
    if isinstance(options.speakers, Path):
        said["speakers"] = stamp(options.speakers)
    return digest([bundle.index.model_dump() for bundle in model.bundles], said)


def job_state(job: Job, settings: str) -> str:
    """It changes with the `settings`, or with any file that the job reads."""
    return digest(settings, [(path.name, stamp(path)) for path in job.files])


def names_one_file(out: Path) -> bool:
    return not out.is_dir() and (out.exists() or out.suffix.lower() in FILE_FORMATS)


def require_joinable(form: Format) -> Format:
    if form not in (Format.csv, Format.json):
        raise UserError(f"One {form} file holds one recording. Add -o FOLDER --format {form}.")
    return form


def _earlier_table(path: Path) -> Result | None:
    try:
        with collecting_notes([]):
            return read_result(path) if path.exists() else None
    except UserError:  # Saving keeps a copy of a result that cannot be read.
        return None


def _edits_by_recording(table: Result, folder: Path) -> dict[str, Path]:
    """Save in `folder` the rows of each recording that a person may have worked on."""
    by_recording = defaultdict(list)
    for turn, answer in table:
        by_recording[turn.recording].append((turn, answer))
    paths = {}
    for name, rows in by_recording.items():
        turns = [turn for turn, _ in rows]
        if any(turn.label or turn.edited or set(turn.columns) - {*OF_THE_MEDIA} for turn in turns):
            paths[name] = folder / f"{digest(name)}.json"
            own = Result(replace(table.conversation, turns=turns), [answer for _, answer in rows])
            save_result(own, Format.json, paths[name], keep_edits=False)
    return paths


def _note_left_out(left_out: dict[Path, str], results: Sequence[Path]) -> None:
    by_reason = defaultdict(list)
    for path, reason in left_out.items():
        by_reason[reason].append(str(path))
    for reason, names in by_reason.items():
        note(f"Left out: {', '.join(names)} ({reason}).")
    if results:
        listed = ", ".join(map(str, results[:RESULTS_NAMED]))
        more = f" and {len(results) - RESULTS_NAMED} more" if results[RESULTS_NAMED:] else ""
        note(f"Left out: {listed}{more} (results of hgf's).")
