"""How well confidence matches being right."""

from typing import Any

import numpy as np
import pandas as pd

BINS = 10


def reliability(table: pd.DataFrame, column: str) -> dict[str, Any]:
    """The expected calibration error of the confidence in `column`, and its bins over all seeds."""
    rows = pd.DataFrame(
        {
            "seed": table["seed"],
            "bin": np.minimum((table[column] * BINS).astype(int), BINS - 1),
            "confidence": table[column].astype(float),
            "accuracy": (table["label"] == table["predicted"]).astype(float),
        }
    )
    gaps = (rows["confidence"] - rows["accuracy"]).groupby([rows["seed"], rows["bin"]]).sum()
    bins = rows.groupby("bin")[["confidence", "accuracy"]].mean()
    bins["share"] = rows.groupby("bin").size() / len(rows)
    return {"error": float(gaps.abs().sum() / len(rows)), "bins": bins.to_dict("records")}
