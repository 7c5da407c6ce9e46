"""The rows of a saved result, in which the model's columns stand beside a person's."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from hgf.corpora.columns import Columns, needed, renamed
from hgf.data.result_columns import PROBABILITY, is_result, is_the_models
from hgf.errors import UserError
from hgf.files.cells import parse_checked, parse_number
from hgf.files.column_names import column_name
from hgf.files.sheets import Row

NOT_FOR_A_CORPUS = ("language", "arousal", "edited", "recording")
ROUNDING = 0.02  # The most that probabilities, saved with two decimals, are taken to lose in all


def has_a_models_answers(columns: Collection[str]) -> bool:
    """Whether the table is a result, even one whose probabilities have been deleted."""
    return is_result(columns) or {"emotion", "label", "checked", "model"} <= set(columns)


def probabilities_in(row: Row) -> dict[str, float]:
    """Each label's probability. Empty for a turn that no model has seen."""
    probabilities = {}
    for column, heading in row.headings.items():
        if column.startswith(PROBABILITY) and row[column]:
            # The heading keeps a label's spelling, unless a spreadsheet has restyled it.
            name = heading if heading.startswith(PROBABILITY) else column
            probabilities[name.removeprefix(PROBABILITY)] = row.parse(column, parse_number) or 0.0
    return probabilities


def emotion_was_typed_over(row: Row) -> bool:
    """People correct a spreadsheet where they see the mistake, and not under `label`."""
    probabilities = {column_name(label): p for label, p in probabilities_in(row).items()}
    if not (probabilities and row["emotion"]):
        return False
    # The model's own answer may be a label whose column has been deleted.
    deleted = 1 - sum(probabilities.values()) + ROUNDING
    return probabilities.get(column_name(row["emotion"]), deleted) < max(probabilities.values())


def as_corpus_rows(rows: Sequence[Row], columns: Columns) -> list[Row]:
    """A result's rows without the model's columns, and with a dialogue for each recording."""
    for name in needed(columns, required=()):
        if is_the_models(name) and name in rows[0].columns:
            raise UserError(
                f"{rows[0].path} is a result, so its '{name}' is the model's guess and cannot be "
                "mapped. Put a person's labels under 'label'."
            )
    rows = renamed(rows, columns, required=())
    kept = [n for n in rows[0].columns if not is_the_models(n) and n not in NOT_FOR_A_CORPUS]
    names = list(dict.fromkeys([*kept, "dialogue", "label", "checked"]))
    result = []
    for row in rows:
        cells = {name: row.cells[name] for name in kept if name in row.cells}
        place = "/".join(filter(None, (row["recording"], row["dialogue"])))
        cells["dialogue"] = place or Path(row.path).stem
        is_labelled = row["label"] and row.parse("checked", parse_checked) is not False
        if not is_labelled and emotion_was_typed_over(row):
            cells |= {"label": row["emotion"], "checked": "yes"}
        result.append(replace(row, columns=names, cells=cells))
    return result
