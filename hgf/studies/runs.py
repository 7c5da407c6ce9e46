"""What a folder under runs/ holds."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from hgf.components.settings import read_params, read_section
from hgf.data.manifest import read_manifest
from hgf.data.store import read_json
from hgf.evaluation.intervals import ENCODER
from hgf.files.spreadsheet import unmarked
from hgf.models.training.settings import TrainSettings
from hgf.studies.comparison import with_shifts
from hgf.studies.file import Values

PREDICTIONS = "reports/predictions.csv"
TEXTS = ["split", "dialogue", "utterance", "label", "predicted"]


@dataclass(frozen=True)
class Run:
    """One run of the pipeline as far as `evaluate`, or as far as `train` for a search's trial."""

    folder: Path
    part: Values = field(default_factory=dict)  # Its fold and fine-tuning seed, among several

    @property
    def title(self) -> str:
        """What follows the variant's name, such as `, fold 2`."""
        names = {"corpus.fold": "fold", "finetune.seed": "encoder"}
        return "".join(f", {name} {self.part[k]}" for k, name in names.items() if k in self.part)

    @cached_property
    def results(self) -> dict[str, Any]:
        return dict(read_json(self.folder / "outputs/evaluate/summary.json"))

    @cached_property
    def prepared(self) -> dict[str, Any]:
        return dict(read_json(self.folder / "outputs/prepare/summary.json"))

    @cached_property
    def source(self) -> dict[str, Any]:
        return dict(read_json(self.folder / "outputs/prepare/source.json"))

    def predictions(self) -> pd.DataFrame:
        """The table that `Variant` takes."""
        table = pd.read_csv(self.folder / PREDICTIONS, dtype=str, na_filter=False)
        table = table[TEXTS].map(unmarked).assign(seed=table["seed"].astype(int))
        if "finetune.seed" in self.part:
            table[ENCODER] = self.part["finetune.seed"]
        return with_shifts(table, read_manifest(self.folder / "outputs/prepare/manifest.parquet"))

    def dev_scores(self) -> tuple[float, float]:
        """Weighted F1 and loss, as means over seeds. Training alone gives them."""
        seeds = read_section(read_params(self.folder / "params.yaml"), "train", TrainSettings).seeds
        best = [
            read_json(self.folder / f"outputs/train/seed-{n}/summary.json")["best"] for n in seeds
        ]
        return fmean(x["dev_weighted_f1"] for x in best), fmean(x["dev_loss"] for x in best)

    def published_as(self) -> str:
        """The corpus's name if this is all of it, with its usual labels and split."""
        settings = self.prepared["settings"]
        counts = self.prepared["audit"]["published"]
        usual = settings["labels"] in (None, "emotion", "six") and settings["test_session"] == 5
        whole = all(count["found"] == count["published"] for count in counts)
        return self.source["corpus"] if usual and whole and not settings.get("folds") else ""

    def projection(self) -> dict[str, Any]:
        """The test utterances on a plane, before and after the first seed's model."""
        from hgf.evaluation.projection import project
        from hgf.graphs.graphset import GraphSet
        from hgf.models.stored import StoredModel

        outputs = self.folder / "outputs"
        seed = self.results["runs"][0]["seed"]
        labelled = read_manifest(outputs / "prepare/test_labels.parquet")
        return project(
            StoredModel.read(outputs / f"train/seed-{seed}/model.safetensors"),
            GraphSet.read(outputs / "graphs/test.safetensors"),
            {utterance.key: utterance.label or "" for utterance in labelled},
        )
