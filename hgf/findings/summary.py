"""Results summed up in a table, with a row for each recording and speaker."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from hgf.compute.progress import note
from hgf.data.emotions import counterpart, valence
from hgf.errors import UserError
from hgf.files.cells import parse_label
from hgf.files.spreadsheet import to_csv
from hgf.files.text import MAX_CHARACTERS
from hgf.findings.groups import GroupTable, grouping_column, own_cell
from hgf.findings.recordings import Recording, listed, read_recordings

LONGEST_NAME = 24  # Of a label in a column's name. Stata takes 32 characters, and SPSS 64.
FIGURES = ("turns", "seconds", "checked_turns", "mean_valence", "mean_arousal", "shifts")


@dataclass(frozen=True)
class Summary:
    """Every turn of some recordings, ready to be counted.

    Args:
        recordings: What was read.
        turns: A row for each turn, with the person's label where there is one.
        labels: Each label, and how columns spell it.
        groups: The columns that tell groups apart, as the table spells them.
        by: The one of them to compare by, or `speaker` or `recording`. It may be empty.
    """

    recordings: list[Recording]
    turns: pd.DataFrame
    labels: dict[str, str]
    groups: list[str]
    by: str

    def table(self) -> pd.DataFrame:
        """A row for each recording and speaker, and for each group that they are in."""
        return self.totals(["recording", "speaker", *self.groups]).reset_index()

    def totals(self, keys: Sequence[str]) -> pd.DataFrame:
        """The figures for each set of turns that agree in the columns `keys`."""
        grouped = self.turns.groupby(list(dict.fromkeys(keys)), sort=False)
        figures = {
            "turns": grouped.size(),
            "seconds": grouped["_seconds"].sum(min_count=1),
            "checked_turns": grouped["_checked"].sum(),
        }
        counts = pd.get_dummies(self.turns["_label"]).reindex(columns=self.labels, fill_value=False)
        counts = counts.groupby([self.turns[key] for key in grouped.keys], sort=False).sum()
        for label, name in self.labels.items():
            figures[f"n_{name}"] = counts[label]
        for label, name in self.labels.items():
            figures[f"share_{name}"] = counts[label] / figures["turns"]
        figures["mean_valence"] = grouped["_valence"].mean()
        figures["mean_arousal"] = grouped["_arousal"].mean()
        figures["shifts"] = grouped["_shift"].sum()
        return pd.DataFrame(figures)

    def cautions(self) -> list[str]:
        """What a reader of the figures must be told."""
        answers = [answer for found in self.recordings for answer in found.result.answers]
        cautions = []
        if any("made_up_model" in answer.flags for answer in answers):
            cautions.append("A model that learnt from made-up data gave labels that mean nothing.")
        models = sorted({answer.model for answer in answers} - {""})
        if len(models) > 1:
            cautions.append(
                f"The labels come from different models ({listed(models)}), "
                "so a difference may be between the models."
            )
        foreign = sum("other_language" in answer.flags for answer in answers)
        if foreign:
            cautions.append(f"The model does not know the language of {foreign:,} of the turns.")
        if self.by:
            ungrouped = (self.turns[self.by] == "").sum()
            if ungrouped:
                cautions.append(f"With no {self.by}, {ungrouped:,} of the turns are in no group.")
        return cautions


def summarise(
    given: Sequence[Path], by: str = "", groups: Path | None = None, dialogues: bool = False
) -> Summary:
    """Read results, to sum them up.

    Args:
        given: Results, and folders of them.
        by: What to compare by: `speaker`, `folder`, or a column of the results or of `groups`.
        groups: A table with a `recording` column, and any others that say which group each is in.
        dialogues: Whether each dialogue of a table counts as a recording.
    """
    recordings = read_recordings(given, dialogues)
    table = GroupTable(groups, recordings) if groups else None
    columns = list(table.columns) if table else []
    by = grouping_column(by, recordings, table) if by else ""
    if by not in ("", "recording", "speaker", *columns):
        columns.append(by)

    labels = list({label: 0 for found in recordings for label in found.result.labels})
    turns = pd.DataFrame([row for found in recordings for row in _turn_rows(found)])
    turns = turns.astype({"_seconds": float, "_valence": float, "_arousal": float})
    labels += sorted(set(turns["_label"]) - set(labels))
    label_names = plain_names(labels, taken=())
    counted = [f"{kind}_{name}" for name in label_names.values() for kind in ("n", "share")]
    names = plain_names(columns, taken=("recording", "speaker", *FIGURES, *counted))
    for column, name in names.items():
        turns[name] = list(_cells(recordings, column, table))

    by = names.get(by, by)
    if by and (turns[by] == "").all():
        raise UserError(f"No turn has a {by}. Group by another column, or give a table of groups.")
    summary = Summary(recordings, turns, label_names, list(names.values()), by)
    for caution in summary.cautions():
        note(caution)
    return summary


def csv_text(table: pd.DataFrame) -> str:
    """Excel reads accents only after a byte order mark, which plain text is better without."""
    text = to_csv(table)
    return text if text.isascii() else f"\ufeff{text}"


def plain_names(names: Sequence[str], taken: Sequence[str]) -> dict[str, str]:
    """A different name for each that R and SPSS leave as it is: ASCII letters, digits and `_`."""
    plain: dict[str, str] = {}
    for name in names:
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        stem = re.sub("[^a-z0-9]+", "_", letters)[:LONGEST_NAME].strip("_")
        if not stem[:1].isalpha():
            stem = f"x{stem}"
        plain_name = stem
        number = 1
        while plain_name in (*taken, *plain.values()):
            number += 1
            plain_name = f"{stem}_{number}"
        plain[name] = plain_name
        if not re.search("[a-z0-9]", letters):
            note(f"In the names of columns, '{name}' is written {plain_name}.")
    return plain


def _turn_rows(recording: Recording) -> Iterator[dict[str, Any]]:
    """Names that start with `_` cannot be those of a user's columns."""
    known = recording.result.labels
    latest: dict[tuple[str, str], str] = {}  # Each speaker's last label in each dialogue
    for turn, answer in recording.result:
        label = answer.emotion
        chances = answer.probabilities
        if turn.trusted_label:
            label = parse_label(turn.trusted_label)
            label = counterpart(label, known) or label
            chances = {label: 1.0}
        if not label:
            raise UserError(
                f"{recording.path} has no label for '{turn.text[:40]}'. Label it, or run "
                "`hgf predict` on that file again."
            )
        before = latest.get((turn.dialogue, turn.speaker), label)
        latest[turn.dialogue, turn.speaker] = label
        yield {
            "recording": recording.name,
            "speaker": turn.speaker,
            "_label": label,
            "_checked": bool(turn.trusted_label),
            "_seconds": None if turn.start is None or turn.end is None else turn.end - turn.start,
            "_valence": valence(chances),
            "_arousal": turn.arousal,
            "_shift": label != before,
        }


def _cells(recordings: Sequence[Recording], column: str, table: GroupTable | None) -> Iterator[str]:
    """That column of each turn. `Control` and `control.` are one group, spelt as the first."""
    spellings: dict[str, str] = {}
    for recording in recordings:
        for turn, answer in recording.result:
            if table and column in table.columns:
                cell = table.cell(recording.name, turn.speaker, column)
            else:
                cell = own_cell(recording.name, turn, answer, column)
            yield spellings.setdefault(parse_label(cell[:MAX_CHARACTERS]), cell)
