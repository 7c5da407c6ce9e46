"""A folder's conversations, each with its result if it has one. Nothing outside it is opened."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hgf.conversation.options import ReadOptions
from hgf.files.paths import is_within, whole
from hgf.inference.batch import job_state, label_job, settings_digest
from hgf.inference.pairing import Job, find_jobs
from hgf.inference.results_folder import ResultsFolder
from hgf.writing.file_formats import Format
from hgf.writing.run_record import RECORD, RunRecord

if TYPE_CHECKING:
    from hgf.inference.predictor import Predictor

RESULTS = "results"


@dataclass(frozen=True)
class Item:
    """One conversation in a folder.

    Args:
        name: Unique in the folder.
        job: Its recording and transcript. None for a result whose source is not there.
        result: None until it is labelled.
    """

    name: str
    job: Job | None
    result: Path | None


def list_folder(folder: Path) -> tuple[list[Item], dict[Path, str]]:
    """The conversations in order of name, and each file that is left out with the reason."""
    folder = folder.resolve()
    listing = find_jobs([folder], within=folder)
    by_source = _results_by_source(folder, listing.results)
    # A result that no run recorded belongs to the conversation whose name it has.
    recorded = {path for paths in by_source.values() for path in paths}
    by_name = {path.with_suffix(""): path for path in listing.results if path not in recorded}

    items = []
    for job in listing.jobs:
        if job.source in by_source:
            result: Path | None = by_source[job.source][-1]
        else:
            result = by_name.get(folder / RESULTS / job.name) or by_name.get(folder / job.name)
        items.append(Item(job.name, job, result))
    taken = {item.result for item in items}
    for path in listing.results:
        if path not in taken:
            items.append(Item(path.relative_to(folder).as_posix(), None, path))
    return sorted(items, key=lambda item: item.name), listing.left_out


def label_in_folder(model: "Predictor", job: Job, options: ReadOptions, folder: Path) -> Path:
    """Label one job, and save it as `hgf predict FOLDER -o FOLDER/results` would.

    Any error reaches the caller, as does one that `options.progress` raises to stop the work.
    """
    results = ResultsFolder(folder / RESULTS, Format.csv, within=folder)
    state = job_state(job, settings_digest(model, options))
    return results.make(job, state, lambda earlier: label_job(model, job, options, earlier))


def _results_by_source(folder: Path, results: list[Path]) -> dict[Path, list[Path]]:
    """The results that runs have recorded for each source, the latest last."""
    present = set(results)
    homes = {parent for path in results for parent in path.parents}
    by_source: dict[Path, list[Path]] = {}
    for home in sorted(homes):
        if is_within(folder, home / RECORD):
            for name, entry in RunRecord(home).entries.items():
                if entry.source and home / name in present:
                    by_source.setdefault(whole(home / entry.source), []).append(home / name)
    return by_source
