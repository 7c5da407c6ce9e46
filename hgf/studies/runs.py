"""What a folder under runs/ holds."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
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
from hgf.workspace import paths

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
        return dict(read_json(self.folder / paths.summary("evaluate")))

    @cached_property
    def prepared(self) -> dict[str, Any]:
        return dict(read_json(self.folder / paths.summary("prepare")))

    @cached_property
    def source(self) -> dict[str, Any]:
        return dict(read_json(self.folder / paths.SOURCE))

    def predictions(self) -> pd.DataFrame:
        """The table that `Variant` takes."""
        table = pd.read_csv(self.folder / PREDICTIONS, dtype=str, na_filter=False)
        table = table[TEXTS].map(unmarked).assign(seed=table["seed"].astype(int))
        if "finetune.seed" in self.part:
            table[ENCODER] = self.part["finetune.seed"]
        return with_shifts(table, read_manifest(self.folder / paths.MANIFEST))

    def trainings(self) -> list[dict[str, Any]]:
        """The summary of each seed's training, with its `seconds` if it ran in this workspace."""
        workspace = self.folder.parents[1]
        trainings = []
        for run in self.results["runs"]:
            # DVC may have taken the run from its cache, in which case another folder made it.
            folders = chain([self.folder, workspace], self.folder.parent.iterdir())
            files = (folder / paths.train_seconds(run) for folder in folders)
            file = next(filter(Path.is_file, files), None)
            trainings.append(run | {"seconds": read_json(file)} if file else run)
        return trainings

    def dev_scores(self) -> tuple[float, float]:
        """Weighted F1 and loss, as means over seeds. Training alone gives them."""
        seeds = read_section(read_params(self.folder / paths.PARAMS), "train", TrainSettings).seeds
        best = [read_json(self.folder / paths.run(n))["best"] for n in seeds]
        return fmean(x["dev_weighted_f1"] for x in best), fmean(x["dev_loss"] for x in best)

    def published_as(self) -> str:
        """The corpus's name if this is all of it, with its usual labels and split."""
        settings = self.prepared["settings"]
        counts = self.prepared["audit"]["published"]
        usual = settings["labels"] in (None, "emotion", "six") and settings["test_session"] == 5
        whole = all(count["found"] == count["published"] for count in counts)
        is_cut = settings.get("folds") or settings.get("most")
        return self.source["corpus"] if usual and whole and not is_cut else ""

    def projection(self) -> dict[str, Any]:
        """The test utterances on a plane, before and after the first seed's model."""
        from hgf.evaluation.projection import project
        from hgf.graphs.graphset import GraphSet
        from hgf.models.stored import StoredModel

        seed = self.results["runs"][0]["seed"]
        labelled = read_manifest(self.folder / paths.TEST_LABELS)
        return project(
            StoredModel.read(self.folder / paths.model(seed)),
            GraphSet.read(self.folder / paths.graphs("test")),
            {utterance.key: utterance.label or "" for utterance in labelled},
        )
