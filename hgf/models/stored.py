"""A trained model on disk. The file describes itself, so it loads without params.yaml."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hgf.components.kind import Choice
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
    """A network, with what it reads and what it answers."""

    network: Network
    choice: Choice
    dims: dict[str, int]  # The width of each modality's features
    labels: list[str]
    temperature: float = 1.0
    train_seconds: float = 0.0  # Known just after training. It varies, so it is not stored.

    @classmethod
    def new(
        cls, design: ModelSettings, dims: Mapping[str, int], labels: Sequence[str]
    ) -> "StoredModel":
        """An untrained model of this design."""
        return cls._of(MODELS.named(design.name, design.own), dims, labels)

    @classmethod
    def _of(cls, choice: Choice, dims: Mapping[str, int], labels: Sequence[str]) -> "StoredModel":
        with choice.running():
            network = choice.cls(choice.settings, dims, len(labels))
        use_onednn(network)
        return cls(network, choice, dict(dims), list(labels))

    @property
    def name(self) -> str:
        return self.choice.name

    def design(self) -> dict[str, Any]:
        """Its name, and all of its settings."""
        return {"name": self.name, **self.network.settings.model_dump(mode="json")}

    def predict(self, graphs: Sequence[Graph], without: Collection[str] = ()) -> Prediction:
        """Calibrated probabilities for each utterance, with the modalities `without` masked."""
        with self.choice.running():
            raw = predict(self.network, graphs, without)
        return replace(raw, probabilities=with_temperature(raw.probabilities, self.temperature))

    def class_names(self) -> np.ndarray:
        """The labels, to be indexed by class. UNKNOWN, which is -1, picks the None at the end."""
        return np.array([*self.labels, None], dtype=object)

    def write(self, path: Path) -> None:
        facts = {name: getattr(self, name) for name in ("dims", "labels", "temperature")}
        write_weights(path, "model", self.network.state_dict(), settings=self.design(), **facts)

    @classmethod
    @computing()
    def read(cls, path: Path, root: Path | None = Path()) -> "StoredModel":
        """`root` is where the path of a user's model starts, or None if it is not to be run."""
        weights, facts = read_weights(path, "model")
        model = cls._of(MODELS.recall(facts["settings"], root), facts["dims"], facts["labels"])
        model.network.load_state_dict(weights)
        model.network.to(pick_device())
        return replace(model, temperature=facts["temperature"])
