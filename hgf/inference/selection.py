"""Which of a corpus's labels are scored, and the sentences that say so."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from hgf.data.emotions import counterpart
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

    @classmethod
    def of_split(cls, utterances: Sequence[Utterance], split: str) -> "Selection":
        """The rows of train, dev or test, or with `all` of the whole corpus."""
        if split not in (*SPLITS, EVERY_SPLIT):
            raise UserError(f"There is no split '{split}'. Choose from {', '.join(SPLITS)} or all.")
        rows = [u for u in utterances if split in (u.split, EVERY_SPLIT)]
        unlabelled = sum(not u.label for u in rows)
        if unlabelled == len(rows):
            raise UserError(f"The corpus has no labelled utterance in the split '{split}'.")
        selection = cls(rows, "the whole corpus" if split == EVERY_SPLIT else split)
        if unlabelled:
            selection.method.append(
                f"Context only, with no label or an unchecked one: {counted(unlabelled)}."
            )
        return selection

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
