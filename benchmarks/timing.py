"""Time pieces of work against each other."""

import statistics
import time
from collections.abc import Callable


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def side_by_side(*works: Callable[[], object], rounds: int, warm_up: bool = True) -> list[float]:
    """Each one's median time. They take turns, so that a busy spell slows all alike."""
    for work in works if warm_up else ():
        work()  # Lazy imports, kernels compiled on first use, files read into memory
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]
