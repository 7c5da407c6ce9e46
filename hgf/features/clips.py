"""Run an extractor over clips, side by side, keeping each result so that none is made twice."""

import errno
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from hgf.compute.progress import note, progress
from hgf.compute.versions import versions
from hgf.data.schema import Clip
from hgf.data.store import digest, file_digest
from hgf.errors import UserError
from hgf.features.cache import Cache
from hgf.features.workers import local_workers, workers
from hgf.media.container import UnreadableMedia
from hgf.media.grouping import Key, by_file, read_each
from hgf.staleness.sources import code_digest

MACHINE_FAULTS = (errno.EACCES, errno.ESTALE, errno.EMFILE)


@dataclass(frozen=True)
class ClipResult:
    values: np.ndarray | None  # None: the modality is masked
    flags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ClipWork:
    """Work on clips of one file, and all that a result depends on besides its clip."""

    name: str  # Also its part of the cache
    work: Callable[[Path, Sequence[Clip]], Sequence[ClipResult]]
    settings: Mapping[str, Any]
    module: str  # Whose code counts
    libraries: tuple[str, ...]
    in_workers: bool = True  # False for a network, which spreads over the cores by itself


def extract_clips(
    job: ClipWork, clips: Mapping[str, Clip], cache: Cache | None
) -> tuple[dict[str, np.ndarray], dict[str, list[str]]]:
    """The values of the clips that have some, and the flags of those that have some, by key.

    With no `cache`, nothing of the clips is written anywhere or leaves this machine.
    """
    if cache and all(clip.digest for clip in clips.values()):
        results = _through_cache(job, clips, cache)
    else:
        groups = by_file(clips)
        pool = local_workers(len(groups) if job.in_workers else 1)
        results = dict(_run(job, groups, pool))
    values = {}
    flags = {}
    for key in clips:
        result = results[key]
        if result.values is not None:
            values[key] = result.values
        if result.flags:
            flags[key] = result.flags
    return values, flags


def _through_cache(job: ClipWork, clips: Mapping[str, Clip], cache: Cache) -> dict[str, ClipResult]:
    version = partial(_version, job.module, job.libraries)
    identity = [job.settings, version()]
    entries = {key: digest(identity, asdict(clip) | {"path": ""}) for key, clip in clips.items()}
    results = {}
    for entry in set(entries.values()):
        if found := cache.read(job.name, entry):
            arrays, facts = found
            results[entry] = ClipResult(arrays.get("values"), facts["flags"])
    missing = {entry: clips[key] for key, entry in entries.items() if entry not in results}
    _require_unchanged({clip.path: clip.digest for clip in missing.values()})
    if missing:
        note(f"{job.name}: decoding {len(missing):,} of {len(clips):,} clips")
        with workers(version) if job.in_workers else local_workers(1) as pool:
            for entry, result in _run(job, by_file(missing), pool):
                arrays = {} if result.values is None else {"values": result.values}
                cache.write(job.name, entry, arrays, flags=result.flags)
                results[entry] = result
    return {key: results[entry] for key, entry in entries.items()}


def _run(
    job: ClipWork, groups: list[dict[Key, Clip]], pool: Parallel
) -> Iterator[tuple[Key, ClipResult]]:
    done = pool(delayed(_attempt)(job, group) for group in groups)
    results = (item for group in done for item in group.items())
    yield from progress(results, job.name, sum(map(len, groups)))


def _version(module: str, libraries: tuple[str, ...]) -> str:
    return digest(code_digest(module), versions(*libraries))


def _require_unchanged(digests: Mapping[str, str]) -> None:
    """Refuse a file that has changed, whose result would be kept under the old file's key."""
    for path, expected in digests.items():
        if file_digest(Path(path)) != expected:
            raise UserError(f"{path} has changed since the corpus was read. Run again.")


def _attempt(job: ClipWork, group: dict[Key, Clip]) -> dict[Key, ClipResult]:
    clips = list(group.values())
    path = Path(clips[0].path)
    # A fault of the worker or the disk must not be kept as a fault of the clip.
    if not path.is_file():
        raise UserError(f"A worker cannot see {path}. Each needs it at that path.")
    results = {}
    for key, result in zip(group, read_each(partial(job.work, Path()), clips), strict=True):
        if isinstance(result, UnreadableMedia):
            if getattr(result.__cause__, "errno", None) in MACHINE_FAULTS:
                raise UserError(f"Reading {path} failed: {result}. Run again.") from result
            result = ClipResult(None, ["media_unreadable"])
        results[key] = result
    return results
