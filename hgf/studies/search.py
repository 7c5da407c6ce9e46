"""Search for settings with Optuna, by dev scores alone.

The search keeps no state. Given the same scores it draws the same trials, so a stopped one
retraces its steps through DVC's cache and carries on.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from hgf.compute.progress import note
from hgf.errors import UserError
from hgf.studies.definition import describe
from hgf.studies.file import Range, Search, Values

AT_ONCE = 4  # Whatever the number of workers, or the trials would depend on it
RANDOM_TRIALS = 8


@dataclass(frozen=True)
class Trial:
    """The values that were tried, and their dev scores or the reason that they failed."""

    values: Values
    dev_weighted_f1: float | None = None
    dev_loss: float | None = None
    fault: str = ""


def require_optuna() -> None:
    if not find_spec("optuna"):
        raise UserError("A study with `search` needs Optuna. Install hgf's `search` extra.")


def search(plan: Search, run: Callable[[Mapping[int, Values]], list[Trial]]) -> list[Trial]:
    """Every trial, in order. `run` trains several at once, given their values by number."""
    import optuna

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(logging.WARNING)
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=plan.seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    optuna.logging.set_verbosity(verbosity)
    trials: list[Trial] = []
    while len(trials) < plan.trials:
        asked = [study.ask() for _ in range(min(AT_ONCE, plan.trials - len(trials)))]
        drawn = {}
        for one in asked:
            drawn[one.number + 1] = {k: _draw(one, k, space) for k, space in plan.settings.items()}
        for one, trial in zip(asked, run(drawn), strict=True):
            study.tell(one, trial.dev_weighted_f1 or 0)  # So that it keeps away from what fails
            trials.append(trial)
            outcome = trial.fault or f"dev weighted F1 {trial.dev_weighted_f1:.4f}"
            note(f"Trial {len(trials)} of {plan.trials}, {describe(trial.values)}: {outcome}")
        if all(trial.fault for trial in trials) and len(trials) >= min(RANDOM_TRIALS, plan.trials):
            raise UserError(f"Every trial failed. The first: {trials[0].fault}")
    return trials


def best_of(trials: Sequence[Trial]) -> Values:
    """The values of the trial that was best on dev. A tie goes to the lower loss."""
    finished = (trial for trial in trials if not trial.fault)
    return max(finished, key=lambda t: (t.dev_weighted_f1 or 0, -(t.dev_loss or 0))).values


def _draw(trial: Any, key: str, space: Range | list[Any]) -> Any:
    if not isinstance(space, Range):  # By place, since Optuna's choices cannot be lists
        return space[trial.suggest_categorical(key, range(len(space)))]
    if isinstance(space.low, int) and isinstance(space.high, int):
        return trial.suggest_int(key, space.low, space.high, log=space.log)
    rounded = float(f"{trial.suggest_float(key, space.low, space.high, log=space.log):.3g}")
    return min(max(rounded, space.low), space.high)
