"""`hgf predict` on several files, or on folders."""

import sys
from collections.abc import Sequence
from pathlib import Path

from hgf.conversation.options import ReadOptions
from hgf.errors import UserError, without_controls
from hgf.inference.batch import FolderRun, names_one_file, require_joinable
from hgf.inference.pairing import Job
from hgf.inference.predictor import Predictor
from hgf.results.result import Result
from hgf.results.terminal import print_result
from hgf.writing.file_formats import Format
from hgf.writing.saving import render, require_safe_to_write


def predict_many(
    model: Predictor,
    paths: Sequence[Path],
    transcripts: Path | None,
    options: ReadOptions,
    form: Format | None,
    out: Path | None,
    inputs: Sequence[Path | None],
) -> None:
    """Save or print the results, and end with an error if any conversation failed."""
    if out and names_one_file(out):
        require_safe_to_write(out, inputs)
    run = FolderRun(model, paths, options, transcripts)
    if out:
        run.run(out, form)
    elif form is None or form is Format.table:
        run.each(_print_named)
    else:
        require_joinable(form)
        try:
            run.run()
        finally:  # After Ctrl-C too, what is finished is printed.
            table = run.joined(Path())
            if table.answers:
                sys.stdout.buffer.write(render(table, form, Path()).encode())
    if run.failed:
        raise UserError(f"{len(run.failed)} of {len(run.jobs)} failed: {', '.join(run.failed)}.")


def _print_named(job: Job, result: Result) -> None:
    print(without_controls(job.name))
    print_result(result)
