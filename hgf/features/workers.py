"""Where clips are decoded: in local processes, or on the cluster at `HGF_DASK_SCHEDULER`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from joblib import Parallel, effective_n_jobs, parallel_config

from hgf.compute.runtime import worker_count
from hgf.errors import UserError

CONNECT_SECONDS = 20


def local_workers(most: int) -> Parallel:
    count = min(effective_n_jobs(worker_count()), max(1, most))
    return Parallel(count, return_as="generator_unordered")


@contextmanager
def workers(version: Callable[[], str]) -> Iterator[Parallel]:
    """A pool that yields results as they come. `version` must give the same on every worker."""
    address = os.environ.get("HGF_DASK_SCHEDULER")
    if not address:
        yield Parallel(worker_count(), return_as="generator_unordered")
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise UserError("HGF_DASK_SCHEDULER is set. Install hgf's `dask` extra.") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise UserError(
            f"No Dask scheduler with workers answers at {address}. Check HGF_DASK_SCHEDULER."
        ) from error
    with client:
        try:
            alike = set(client.run(version).values()) == {version()}
        except ImportError:
            alike = False
        if not alike:
            raise UserError(
                f"Install this hgf, and its libraries' versions, on {address}'s workers."
            )
        with parallel_config(backend="dask"):
            yield Parallel(-1, return_as="generator_unordered")
