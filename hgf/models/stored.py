"""A trained model on disk. The file describes itself, so it loads without params.yaml."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from torch_geometric.data import Data

from hgf.checkpoint import read_weights, write_weights
from hgf.models.baselines.cogmen import COGMEN
from hgf.models.baselines.dialogue_crn import DialogueCRN
from hgf.models.baselines.dialogue_gcn import DialogueGCN
from hgf.models.baselines.himul_lgg import HiMulLGG
from hgf.models.baselines.mmgcn import MMGCN
from hgf.models.baselines.no_context import NoContext
from hgf.models.calibration import with_temperature
from hgf.models.hgf_milag import HGFMiLaG
from hgf.models.network import Network
from hgf.models.predict import Prediction, predict
from hgf.models.settings import ModelName, ModelSettings
from hgf.nn.onednn_linear import use_onednn
from hgf.nn.quick_dropout import use_quick_dropout

NETWORKS: dict[ModelName, type[Network]] = {
    "hgf-milag": HGFMiLaG,
    "no-context": NoContext,
    "dialogue-gcn": DialogueGCN,
    "dialogue-crn": DialogueCRN,
    "mmgcn": MMGCN,
    "cogmen": COGMEN,
    "himul-lgg": HiMulLGG,
}


@dataclass(frozen=True)
class StoredModel:
    network: Network
    settings: ModelSettings
    dims: dict[str, int]
    labels: list[str]
    temperature: float = 1.0

    @classmethod
    def new(
        cls, settings: ModelSettings, dims: Mapping[str, int], labels: Sequence[str]
    ) -> "StoredModel":
        network = NETWORKS[settings.name](settings, dims, len(labels))
        use_onednn(network)
        use_quick_dropout(network)
        return cls(network, settings, dict(dims), list(labels))

    def predict(self, graphs: Sequence[Data], without: Collection[str] = ()) -> Prediction:
        """With calibrated probabilities."""
        raw = predict(self.network, graphs, without)
        return replace(raw, probabilities=with_temperature(raw.probabilities, self.temperature))

    def class_names(self) -> np.ndarray:
        """To be indexed by class. UNKNOWN, -1, picks the None at the end."""
        return np.array([*self.labels, None], dtype=object)

    def write(self, path: Path) -> None:
        facts = {name: getattr(self, name) for name in ("dims", "labels", "temperature")}
        weights = self.network.state_dict()
        write_weights(path, "model", weights, settings=self.settings.model_dump(), **facts)

    @classmethod
    def read(cls, path: Path) -> "StoredModel":
        weights, facts = read_weights(path, "model")
        model = cls.new(ModelSettings(**facts["settings"]), facts["dims"], facts["labels"])
        model.network.load_state_dict(weights)
        return replace(model, temperature=facts["temperature"])
