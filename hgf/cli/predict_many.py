"""`hgf predict` on several recordings. One that fails does not stop the rest."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hgf.compute.progress import note
from hgf.conversation.conversation import Conversation
from hgf.conversation.options import ReadOptions
from hgf.data.store import digest
from hgf.errors import UserError, without_controls
from hgf.inference.pairing import Job, find_jobs
from hgf.inference.predictor import Predictor
from hgf.results.result import Result
from hgf.results.terminal import print_result
from hgf.writing.file_formats import FILE_FORMATS, Format, format_for
from hgf.writing.media_links import linked_from
from hgf.writing.saving import render, require_safe_to_write, save_result

RECORD = ".hgf-results"


def predict_many(
    model: Predictor,
    paths: Sequence[Path],
    transcripts: Path | None,
    options: ReadOptions,
    form: Format | None,
    out: Path | None,
    inputs: Sequence[Path | None],
) -> None:
    """To a folder with a file for each recording, or else to one table."""
    if transcripts and not transcripts.is_dir():
        raise UserError(
            f"{transcripts} is not a folder. For several recordings, name each transcript after "
            "its recording, and put it beside that or in the folder that --transcript names."
        )

    def asked(job: Job) -> ReadOptions:
        return replace(options, speakers=options.speakers or job.rttm)

    def answer(job: Job) -> Result:
        return model.read_and_label(job.media, job.transcript, asked(job))

    if out is None or (not out.is_dir() and (out.exists() or out.suffix.lower() in FILE_FORMATS)):
        jobs = find_jobs(paths, transcripts)
        read = [path for job in jobs for path in (job.media, job.transcript, job.rttm)]
        require_safe_to_write(out, [*inputs, *read])
        failed = _to_one_table(jobs, answer, format_for(out, form), out)
    else:
        results = Results(out, format_for(out, form or Format.csv))
        jobs = find_jobs(paths, transcripts, results.files())
        states = {job: _state(model, job, asked(job)) for job in jobs}
        left = [job for job in jobs if not results.has(job, states[job])]
        if len(left) < len(jobs):
            note(f"{len(jobs) - len(left)} of {len(jobs)} are finished, and are skipped.")
        failed = _each(left, lambda job: results.make(job, states[job], answer))
    if failed:
        raise UserError(f"{len(failed)} of {len(jobs)} failed: {', '.join(failed)}.")


class Results:
    """A folder of results, and a record of what each was made from. Other files are never lost."""

    def __init__(self, folder: Path, form: Format) -> None:
        self.folder, self.form, self.record = folder, form, folder / RECORD
        self.made: dict[str, str] = {}
        for line in self.record.read_bytes().splitlines() if self.record.exists() else ():
            with suppress(ValueError, TypeError):  # A line that a killed run left unfinished
                self.made.update(json.loads(line))

    def files(self) -> set[Path]:
        return {(self.folder / name).resolve() for name in self.made}

    def has(self, job: Job, state: str) -> bool:
        name = job.name + self.form.suffix
        return self.made.get(name) == state and (self.folder / name).is_file()

    def make(self, job: Job, state: str, answer: Callable[[Job], Result]) -> None:
        name = job.name + self.form.suffix
        if (path := self.folder / name).exists() and name not in self.made:
            raise UserError(f"{path} is not a result of this command. Name another folder.")
        found = answer(job)
        self._remember(name, "")  # Ours even if the run is killed while it is written
        save_result(found, self.form, path)
        self._remember(name, state)

    def _remember(self, name: str, state: str) -> None:
        """As one more line, so that a folder of thousands takes no longer for each."""
        self.made[name] = state
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.record.open("a") as record:
            record.write("\n" + json.dumps({name: state}))


def _state(model: Predictor, job: Job, options: ReadOptions) -> str:
    """It changes with the model, the options, or any file that is read."""
    paths = [job.media, job.transcript, options.speakers]
    found = [path.stat() for path in paths if isinstance(path, Path) and path.exists()]
    said = {name: getattr(value, "name", value) for name, value in vars(options).items()}
    return digest(
        model.index.model_dump(), said, [(file.st_size, file.st_mtime_ns) for file in found]
    )


def _to_one_table(
    jobs: Sequence[Job], answer: Callable[[Job], Result], form: Format, out: Path | None
) -> list[str]:
    if form not in (Format.table, Format.csv, Format.json):
        raise UserError(f"One {form} file holds one recording. Add -o FOLDER --format {form}.")
    folder = out.parent if out else Path()
    turns, answers = [], []

    def add(job: Job) -> None:
        found = answer(job)
        require_safe_to_write(out, found.conversation.media_files())
        if form is Format.table:
            print(without_controls(job.name))
            print_result(found)
            return
        for turn, its_answer in linked_from(folder, found):
            turns.append(replace(turn, recording=job.name))
            answers.append(its_answer)

    failed = _each(jobs, add)
    joined = Result(Conversation(turns, folder=folder), answers)
    if turns and out:
        save_result(joined, form, out)
    elif turns:
        sys.stdout.buffer.write(render(joined, form, folder).encode())
    return failed


def _each(jobs: Sequence[Job], work: Callable[[Job], None]) -> list[str]:
    """The names of those that failed."""
    failed = []
    for number, job in enumerate(jobs, start=1):
        files = " with ".join(str(path) for path in (job.media, job.transcript) if path)
        note(f"[{number}/{len(jobs)}] {files}")
        try:
            work(job)
        except (UserError, OSError) as error:
            note(f"error: {error}")
            failed.append(job.name)
    return failed
