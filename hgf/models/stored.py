"""A trained model on disk. The file describes itself, so it loads without params.yaml."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hgf.compute.device import computing, pick_device
from hgf.data.weights import read_weights, write_weights
from hgf.graphs.graph import Graph
from hgf.models.calibration import with_temperature
from hgf.models.network import Network
from hgf.models.predict import Prediction, predict
from hgf.models.settings import MODELS, ModelSettings
from hgf.nn.cpu.onednn_linear import use_onednn


@dataclass(frozen=True)
class StoredModel:
    network: Network
    name: str
    dims: dict[str, int]
    labels: list[str]
    temperature: float = 1.0

    @classmethod
    def new(
        cls,
        design: ModelSettings,
        dims: Mapping[str, int],
        labels: Sequence[str],
        root: Path | None = Path(),
    ) -> "StoredModel":
        found = MODELS.find(design.name, root)
        network = found(MODELS.settings_for(found, design.name, design.own), dims, len(labels))
        use_onednn(network)
        return cls(network, design.name, dict(dims), list(labels))

    def design(self) -> dict[str, Any]:
        """Its name, and all of its settings."""
        return {"name": self.name, **self.network.settings.model_dump(mode="json")}

    def predict(self, graphs: Sequence[Graph], without: Collection[str] = ()) -> Prediction:
        """With calibrated probabilities."""
        raw = predict(self.network, graphs, without)
        return replace(raw, probabilities=with_temperature(raw.probabilities, self.temperature))

    def class_names(self) -> np.ndarray:
        """To be indexed by class. UNKNOWN, -1, picks the None at the end."""
        return np.array([*self.labels, None], dtype=object)

    def write(self, path: Path) -> None:
        facts = {name: getattr(self, name) for name in ("dims", "labels", "temperature")}
        write_weights(path, "model", self.network.state_dict(), settings=self.design(), **facts)

    @classmethod
    @computing()
    def read(cls, path: Path, root: Path | None = Path()) -> "StoredModel":
        """`root` is where the user's own model's file is, or None if that is not to be run."""
        weights, facts = read_weights(path, "model")
        name = facts["settings"]["name"]
        # Format 1 gave every model all of HGF-MiLaG's settings.
        own = MODELS.find(name, root).Settings.model_fields
        design = ModelSettings(
            name=name, **{k: v for k, v in facts["settings"].items() if k in own}
        )
        model = cls.new(design, facts["dims"], facts["labels"], root)
        model.network.load_state_dict(weights)
        model.network.to(pick_device())
        return replace(model, temperature=facts["temperature"])
