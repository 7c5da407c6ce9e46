"""Someone else's predictions, as a row of a study."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hgf.errors import UserError
from hgf.evaluation.scores import first_seed
from hgf.files.cells import parse_count, parse_label, parse_split
from hgf.files.sheets import read_rows

ID = ["split", "dialogue", "utterance"]


@dataclass(frozen=True)
class Outside:
    """A file of predictions, and its rows."""

    path: Path
    table: pd.DataFrame

    def labelled(self, ours: pd.DataFrame) -> pd.DataFrame:
        """With our labels, on just the utterances that we scored, for the splits that it has."""
        truth = first_seed(ours).filter([*ID, "label", "shifts"])
        truth = truth[truth["split"].isin(self.table["split"])]
        seeds = self.table[["seed"]].drop_duplicates()
        table = truth.merge(seeds, "cross").merge(self.table, "left", [*ID, "seed"])
        absent = table[table["predicted"].isna()]
        if len(absent):
            first = absent.iloc[0]
            raise UserError(
                f"{self.path} lacks {len(absent):,} of {len(table):,} predictions, such as "
                f"{first['split']} dialogue {first['dialogue']}, utterance {first['utterance']}. "
                "It needs the ids of reports/predictions.csv, for each of its seeds."
            )
        known = {*ours["label"].unique(), *ours["predicted"].unique()}
        spelt = {parse_label(label): label for label in known}
        if strange := sorted(set(table["predicted"]) - set(spelt)):
            raise UserError(
                f"{self.path} predicts '{strange[0]}', which is not one of this corpus's labels: "
                f"{', '.join(sorted(known))}. Use those names."
            )
        return table.assign(predicted=table["predicted"].map(spelt))


def read_predictions(path: Path) -> Outside:
    """Without a `split` column it is all test, and without `seed` one run."""
    found = {}
    for row in read_rows(path, ("dialogue", "utterance", "predicted")):
        for column in {"split", "seed"} & {*row.columns}:
            row.required(column)
        split = row.parse("split", parse_split) or "test"
        seed = row.parse("seed", parse_count) or 0
        key = (split, row.required("dialogue"), row.required("utterance"), seed)
        if key in found:
            raise row.error("This utterance is here twice. Tell runs apart in a column `seed`.")
        found[key] = parse_label(row.required("predicted"))
    rows = [(*key, said) for key, said in found.items()]
    table = pd.DataFrame(rows, columns=[*ID, "seed", "predicted"])
    if not (table["split"] == "test").any():
        raise UserError(f"{path} has no prediction for test.")
    return Outside(path, table)
