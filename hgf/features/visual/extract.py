"""Visual features: the face network's pooled last block, averaged over the speaker's faces."""

import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hgf.components.settings import read_section
from hgf.compute.progress import note
from hgf.compute.versions import versions
from hgf.data.schema import Utterance
from hgf.data.store import file_digest
from hgf.errors import UserError
from hgf.features.choice import EXTRACTORS, SHIPPED_FACE_WEIGHTS
from hgf.features.extractor import Extractor
from hgf.features.visual.crops import FaceCrops
from hgf.features.visual.detector import locate_model
from hgf.features.visual.faces import FacesSettings, extract_faces
from hgf.vectors import Vectors

if TYPE_CHECKING:
    from hgf.features.visual.densenet import FaceNetwork

NETWORK, DETECTOR = "face-network.safetensors", "face-detector.onnx"


class FaceFeatures(Extractor):
    bundled_in = "."

    class Settings(FacesSettings):
        weights: str = SHIPPED_FACE_WEIGHTS

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        shipped = settings.weights == SHIPPED_FACE_WEIGHTS
        self.weights = (Path(__file__).parents[3] if shipped else Path()) / settings.weights
        self.detector: Path | None = None
        self.crops: FaceCrops | None = None  # From the `faces` stage, which has done that half

    @classmethod
    def settings_from(cls, own: Mapping[str, Any], params: Mapping[str, Any]) -> Settings:
        if "fps" in own:
            raise UserError("params.yaml: visual.fps is not a setting. Did you mean faces.fps?")
        own = {**own, "fps": read_section(params, "faces", FacesSettings).fps}
        settings = EXTRACTORS["visual"].settings_for(cls, "densenet", own)
        if not cls(settings).weights.is_file():
            raise UserError(f"visual.weights: {settings.weights} is not a file.")
        return settings

    @cached_property
    def network(self) -> "FaceNetwork":
        from hgf.compute.device import pick_device
        from hgf.features.visual.densenet import load_network

        return load_network(self.weights).to(pick_device())

    def extract(self, utterances: Sequence[Utterance]) -> Vectors:
        return self.embed(
            self.crops or extract_faces(utterances, self.settings.fps, self.cached, self.detector)
        )

    def embed(self, crops: FaceCrops) -> Vectors:
        if not crops.by_key:
            return Vectors(width=0, flags=crops.flags)
        from hgf.compute.device import computing

        with computing():
            each = self.network.embed_all(np.concatenate([*crops.by_key.values()])).cpu()
        parts = each.split([len(faces) for faces in crops.by_key.values()])
        means = [part.mean(dim=0).numpy() for part in parts]
        previews = {key: faces[len(faces) // 2] for key, faces in crops.by_key.items()}
        by_key = dict(zip(crops.by_key, means, strict=True))
        return Vectors(each.shape[1], by_key, crops.flags, previews)

    def save(self, folder: Path) -> None:
        shutil.copyfile(self.weights, folder / NETWORK)
        try:
            shutil.copyfile(self.detector or locate_model(), folder / DETECTOR)
        except UserError:  # A corpus whose table locates its faces runs without it.
            note("The face detector cannot be had, so the model will fetch it when it needs it.")

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        loaded = cls(settings)
        loaded.weights = folder / NETWORK
        loaded.detector = folder / DETECTOR if (folder / DETECTOR).is_file() else None
        return loaded

    def facts(self) -> dict[str, Any]:
        return {"fps": self.settings.fps}

    def origin(self) -> dict[str, Any]:
        return {"weights_sha256": file_digest(self.weights), "versions": versions("torch")}
