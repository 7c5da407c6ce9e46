"""A pretrained speech encoder, such as Whisper's or wav2vec 2.0, pooled over the utterance."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn import functional

from hgf.components.settings import Settings as BaseSettings
from hgf.compute.device import computing, describe_hardware, pick_device
from hgf.compute.hub import fetching, hub_revision, quiet_transformers
from hgf.compute.versions import versions
from hgf.data.schema import Clip, Utterance
from hgf.errors import UserError
from hgf.features.clips import ClipResult, ClipWork, extract_clips
from hgf.features.extractor import Extractor
from hgf.media.sound import RATE, read_sounds, sound_fault
from hgf.nn.cpu.onednn_linear import use_onednn
from hgf.vectors import Vectors

LIBRARIES = ("torch", "transformers", "av")
LONGEST_PIECE = 30 * RATE  # Whisper has positions for no more.


class SpeechEncoder(Extractor):
    """The feature is the mean over time of the middle layer and of the last, joined.

    A recogniser's last layer keeps the words, and loses much of how they were said.
    """

    class Settings(BaseSettings):
        extractor: str  # Its hub name or folder

    @computing()
    def __init__(self, settings: Settings, folder: str = "") -> None:
        super().__init__(settings)
        name = folder or settings.extractor
        fix = "Set audio.extractor to is10, or to a speech encoder such as openai/whisper-base."
        with fetching(f"the speech encoder '{name}'", fix), quiet_transformers():
            options = {"trust_remote_code": False}
            self.model = transformers.AutoModel.from_pretrained(
                name, dtype=torch.float32, **options
            )
            self.frontend = transformers.AutoFeatureExtractor.from_pretrained(name, **options)
        self.is_whisper = self.model.config.model_type == "whisper"
        takes_samples = self.model.main_input_name == "input_values"
        if not (self.is_whisper or takes_samples) or self.frontend.sampling_rate != RATE:
            raise UserError(f"'{name}' is not like Whisper or wav2vec 2.0, at 16 kHz. {fix}")
        self.device = pick_device()
        use_onednn(self.model.to(self.device).eval())
        self.width: int = 2 * self.model.config.hidden_size
        self.revision = hub_revision(name)

    @computing()
    def extract(self, utterances: Sequence[Utterance]) -> Vectors:
        identity = {"on": describe_hardware(self.device)}
        if self.disk_cache:  # Only its keys need the digest, which is slow to take.
            identity["weights"] = self.digest()
        job = ClipWork(
            "audio", self.describe_clips, identity, __name__, LIBRARIES, in_workers=False
        )
        clips = {utterance.key: utterance.audio for utterance in utterances if utterance.audio}
        return Vectors(self.width, *extract_clips(job, clips, self.disk_cache))

    def describe_clips(self, folder: Path, clips: Sequence[Clip]) -> list[ClipResult]:
        results = []
        for samples in read_sounds(folder, clips):
            fault = sound_fault(samples)
            results.append(ClipResult(None, [fault]) if fault else self._pool(samples))
        return results

    def digest(self) -> str:
        content = hashlib.sha256(self.frontend.to_json_string().encode())
        for name, weight in self.model.named_parameters():
            if "masked_spec_embed" not in name:  # Unused here, and random where a model lacks it
                content.update(weight.detach().cpu().contiguous().numpy().data)
        return content.hexdigest()

    @quiet_transformers()
    def save(self, folder: Path) -> None:
        if hasattr(self.model, "masked_spec_embed"):
            self.model.masked_spec_embed.data.zero_()
        self.model.save_pretrained(folder)
        self.frontend.save_pretrained(folder)

    @classmethod
    def load(cls, folder: Path, settings: Settings) -> Self:
        return cls(settings, str(folder))

    def facts(self) -> dict[str, Any]:
        name = self.settings.extractor
        return {"extractor": name if self.revision else Path(name).name, "revision": self.revision}

    @classmethod
    def parameters_to_adapt(
        cls, section: str, facts: Mapping[str, Any], folder: str
    ) -> dict[str, Any]:
        return {"audio.extractor": folder}

    def origin(self) -> dict[str, Any]:
        return super().origin() | {"revision": self.revision, "versions": versions(*LIBRARIES)}

    @torch.no_grad()
    def _pool(self, samples: np.ndarray) -> ClipResult:
        frames = []
        for piece in np.array_split(samples, math.ceil(len(samples) / LONGEST_PIECE)):
            layers = self.layer_states(piece)
            frames.append(torch.cat([layers[len(layers) // 2][0], layers[-1][0]], dim=1))
        return ClipResult(torch.cat(frames).mean(dim=0).cpu().numpy())

    def layer_states(self, samples: np.ndarray) -> Sequence[Tensor]:
        """The first layer's input, then each layer's output: `(1, frames, width)` each."""
        inputs = self.frontend(samples, sampling_rate=RATE, padding=False, return_tensors="pt")
        signal = inputs[self.model.main_input_name].to(self.device)
        if not self.is_whisper:
            return self.model(signal, output_hidden_states=True).hidden_states
        # Whisper's own forward pass insists on 30 s, most of which would be padding.
        encoder = self.model.encoder
        frames = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(signal)))).mT
        states = [frames + encoder.embed_positions.weight[: frames.shape[1]]]
        for layer in encoder.layers:
            states.append(layer(states[-1], None))
        return [*states[:-1], encoder.layer_norm(states[-1])]
