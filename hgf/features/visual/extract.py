"""Visual features: the face network's pooled last block, averaged over the speaker's faces."""

import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import field_validator

from hgf.compute.progress import note
from hgf.compute.versions import versions
from hgf.data.schema import Utterance
from hgf.data.store import file_digest
from hgf.errors import UserError, importing
from hgf.features.extractor import Extractor
from hgf.features.face_crops import FaceCrops
from hgf.features.registry import FacesSettings
from hgf.vectors import Vectors

if TYPE_CHECKING:
    from hgf.features.visual.densenet import FaceNetwork

SHIPPED_WEIGHTS = Path(__file__).parent / "weights/densenet-ferplus.safetensors"
NETWORK = "face-network.safetensors"
DETECTOR = "face-detector.onnx"


class FaceFeatures(Extractor):
    """OpenCV and the network are imported late, so that checking its settings takes no time."""

    needs_face_crops = True
    extra_section = ("faces", FacesSettings)
    bundled_in = "."

    class Settings(FacesSettings):
        weights: str | None = None  # None means those that come with hgf.

        @field_validator("weights")
        @classmethod
        def _is_a_file(cls, weights: str | None) -> str | None:
            if weights is not None and not Path(weights).is_file():
                raise ValueError(
                    "That is not a file. Write null for the weights that come with hgf; "
                    "`hgf upgrade` does so in an older workspace"
                )
            return weights

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.weights = Path(settings.weights or SHIPPED_WEIGHTS)
        self.detector: Path | None = None

    @cached_property
    def network(self) -> "FaceNetwork":
        with importing("The face network"):
            from hgf.compute.device import pick_device
            from hgf.features.visual.densenet import load_network

        return load_network(self.weights).to(pick_device())

    def extract(self, utterances: Sequence[Utterance]) -> Vectors:
        return self.embed(self.crops_of(utterances))

    def crops_of(self, utterances: Sequence[Utterance]) -> FaceCrops:
        """The speakers' faces: from the `faces` stage if it has run, and else found now."""
        if self.face_crops:
            return self.face_crops.only({utterance.key for utterance in utterances})
        with importing("Finding faces"):
            from hgf.features.visual.faces import extract_faces

        return extract_faces(utterances, self.settings.fps, self.disk_cache, self.detector)

    def embed(self, crops: FaceCrops) -> Vectors:
        """The mean of the network's features over each utterance's crops."""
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
        with importing("Finding faces"):
            from hgf.features.visual.detector import locate_model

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
        return dict(self.settings.model_dump(mode="json", exclude={"weights"}))

    def origin(self) -> dict[str, Any]:
        return {"weights_sha256": file_digest(self.weights), "versions": versions("torch")}

    @classmethod
    def parameters_to_adapt(
        cls, section: str, facts: Mapping[str, Any], folder: str
    ) -> dict[str, Any]:
        weights = Path(folder, NETWORK).as_posix()
        return super().parameters_to_adapt(section, {**facts, "weights": weights}, folder)
