"""Which of a corpus's labels are scored, and the sentences that say so."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hgf.bundle.bundle import Bundle
from hgf.bundle.learnt import Given
from hgf.corpora.prepare import with_digests
from hgf.data.emotions import counterpart
from hgf.data.excerpts import is_unsure_excerpt
from hgf.data.schema import SPLITS, Utterance
from hgf.errors import UserError
from hgf.files.cells import parse_label

EVERY_SPLIT = "all"
LabelMap = Mapping[str, str | None]


@dataclass
class Selection:
    """The rows to give a model. Those that have a label are scored, and the rest are context."""

    rows: list[Utterance]
    called: str  # What a page calls them, such as "test"
    method: list[str] = field(default_factory=list)  # What was scored, and how
    warnings: list[str] = field(default_factory=list)  # Why the score may mislead
    training_rows_left_out: int = 0

    @classmethod
    def of_split(cls, utterances: Sequence[Utterance], split: str) -> "Selection":
        """The rows of train, dev or test, or with `all` of the whole corpus."""
        if split not in (*SPLITS, EVERY_SPLIT):
            raise UserError(f"There is no split '{split}'. Choose from {', '.join(SPLITS)} or all.")
        rows = [u for u in utterances if split in (u.split, EVERY_SPLIT)]
        unlabelled = sum(not u.label for u in rows)
        if unlabelled == len(rows):
            place = "" if split == EVERY_SPLIT else f" in the split '{split}'"
            raise UserError(f"The corpus has no labelled utterance{place}.")
        selection = cls(rows, "the whole corpus" if split == EVERY_SPLIT else split)
        if unlabelled:
            selection.method.append(
                f"Context only, with no label or an unchecked one: {counted(unlabelled)}."
            )
        return selection

    @property
    def scored(self) -> set[str]:
        """The keys of the rows that will be scored."""
        return {u.key for u in self.rows if u.label}

    def relabel(self, mapping: LabelMap, ours: Sequence[str], corpus: Sequence[Utterance]) -> None:
        """Rename the `corpus`'s labels to `ours`. One that is mapped to nothing becomes context."""
        names = _checked(mapping, ours, sorted({u.label for u in corpus if u.label}))
        counts = Counter(u.label for u in self.rows)
        for old, new in names.items():
            outcome = f"was scored as “{new}”" if new else "was left out"
            self.method.append(f"The label “{old}” {outcome}: {counted(counts[old])}.")
        self.rows = [replace(u, label=names.get(u.label or "", u.label)) for u in self.rows]

        used = {u.label for u in self.rows if u.label}
        if not used:
            raise UserError("Every label is mapped to nothing, so there is nothing to score.")
        unknown = sorted(used - set(ours))
        if not unknown:
            return
        pairs = {label: counterpart(label, ours) for label in unknown}
        hints = [f"--map {label}={same}" for label, same in pairs.items() if same]
        fix = f"Try {' '.join(hints)}" if hints else "--map THEIRS=OURS renames one"
        message = f"The model never answers {', '.join(unknown)}; it has {', '.join(ours)}. {fix}."
        if len(unknown) == len(used):
            raise UserError(message)
        self.warnings.append(f"{message} As it is, those utterances count as missed.")

    def find_learnt(self, bundles: Sequence[Bundle], given: Given) -> set[str]:
        """The keys of the scored rows that the model learnt from. Any doubt becomes a warning."""
        rows = self.rows
        trainings = [training for bundle in bundles for training in bundle.learnt]
        if any(training.has_recordings for training in trainings):
            rows = with_digests(rows, Path())
        learnt: set[str] = set()
        same_words: set[str] = set()
        for training in trainings:
            found = training.find(rows, given)
            learnt |= found.learnt
            same_words |= found.same_words
        if same_words - learnt:
            self.warnings.append(
                f"The model learnt from other recordings of the same words as "
                f"{counted(len(same_words - learnt))}. If these are copies, the score is too high."
            )
        if any(len(bundle.learnt) <= len(bundle.index.data.earlier) for bundle in bundles):
            self.warnings.append(
                "There is no record of the rows that this model, or one that it started from, "
                "learnt from. If any are here, the score is too high."
            )
        return learnt

    def admit(self, learnt: Collection[str]) -> None:
        """Score these training rows, since the user asked for them, and say so first."""
        if learnt:
            warning = (
                f"This is not a test score: the model learnt from {len(learnt):,} of the "
                f"{counted(len(self.scored))} here."
            )
            self.warnings.insert(0, warning)

    def leave_out_learnt(self, learnt: Collection[str]) -> None:
        """Make these training rows context."""
        self._leave_out(learnt, "since the model learnt from them")
        self.training_rows_left_out = len(learnt)

    def leave_out_unsure(self) -> None:
        """Make context of the rows that `hgf sample --unsure` drew."""
        unsure = {u.key for u in self.rows if u.label and is_unsure_excerpt(u.dialogue)}
        if unsure == self.scored:
            raise UserError(
                "These turns were drawn where the model is unsure, so a score on them is not "
                "fair. Draw a random sample with `hgf sample`."
            )
        self._leave_out(unsure, "since they were drawn where a model was unsure")

    def _leave_out(self, keys: Collection[str], reason: str) -> None:
        if not keys:
            return
        self.method.append(f"Left out, {reason}: {counted(len(keys))}.")
        self.called = "the rest" if self.called == "the whole corpus" else self.called
        rows = [replace(u, label=None) if u.key in keys else u for u in self.rows]
        scored = {(u.split, u.dialogue) for u in rows if u.label}
        self.rows = [u for u in rows if (u.split, u.dialogue) in scored]


def counted(utterances: int) -> str:
    """Such as `1,200 utterances`."""
    return f"{utterances:,} utterance{'' if utterances == 1 else 's'}"


def _checked(mapping: LabelMap, ours: Sequence[str], theirs: Sequence[str]) -> LabelMap:
    """The mapping as a corpus would spell it."""
    names = {}
    for old, new in mapping.items():
        source = parse_label(str(old))
        target = parse_label(str(new)) if new else None
        if not source or source not in theirs:
            raise UserError(f"The corpus has no label '{old}'. It has {', '.join(theirs)}.")
        if target and target not in ours:
            raise UserError(f"The model has no label '{new}'. It has {', '.join(ours)}.")
        names[source] = target
    return names
