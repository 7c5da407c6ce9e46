"""Whisper's network, one step at a time, so that a sound is encoded once for all that is asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from hgf.compute.onnx_runtime import import_onnx_runtime
from hgf.data.schema import Seconds
from hgf.speech.conversion import converted_files

POSITION_RATE = 50  # Encoded positions in a second
MOST_TOKENS = 224  # Whisper writes no more for one chunk.
REPETITIVE = 2.4  # Whisper's own limit on how well real text compresses
OPENING, CLOSING = "\"'“¿([{-", "\"'.。,，!！?？:：”)]}、"  # Marks that belong to a word


@dataclass(frozen=True)
class Decoded:
    """What Whisper wrote for one chunk."""

    words: list[tuple[str, Seconds, Seconds]]  # Each keeps the space before it, if it has one.
    log_probability: float  # The mean over its tokens
    no_speech: float  # The probability that nobody speaks
    is_cut_off: bool  # It ran out of tokens.
    is_repetitive: bool


class Whisper:
    """The model `name`, from the hub or a folder.

    It runs on the CPU, since CTranslate2 may want another CUDA than PyTorch brings.
    """

    def __init__(self, name: str) -> None:
        from faster_whisper import WhisperModel

        import_onnx_runtime()
        self.model = WhisperModel(
            name,
            "cpu",
            compute_type="int8",
            cpu_threads=torch.get_num_threads(),
            files=converted_files(name),
        )
        has_token = self.model.hf_tokenizer.token_to_id
        self.languages = [c for c in self.model.supported_languages if has_token(f"<|{c}|>")]
        self.languages = self.languages or ["en"]

    def encode(self, samples: np.ndarray) -> np.ndarray:
        """Position by feature, for at most 30 s of sound."""
        extractor = self.model.feature_extractor
        padded = np.pad(samples, (0, extractor.n_samples - len(samples)))
        return np.array(self.model.encode(extractor(padded, padding=0)))[0]

    def language_scores(
        self, encoded: np.ndarray, start: Seconds = 0, end: Seconds = 30
    ) -> np.ndarray:
        """The log probability of each of `languages`, from that part of an encoded chunk alone."""
        part = encoded[int(start * POSITION_RATE) : int(end * POSITION_RATE) + 1]
        if len(part) == self.model.feature_extractor.mel_filters.shape[0]:
            part = part[:-1]  # CTranslate2 would take this shape for a spectrogram.
        found = dict(self.model.model.detect_language(_stored([part]))[0])
        return np.log([found[f"<|{code}|>"] + 1e-12 for code in self.languages])

    def decode(
        self, encoded: Sequence[np.ndarray], lengths: Sequence[Seconds], language: str
    ) -> list[Decoded]:
        """The timed words of each encoded chunk. The search is greedy, so that runs agree."""
        from faster_whisper.tokenizer import Tokenizer
        from faster_whisper.transcribe import (
            get_compression_ratio,
            get_suppressed_tokens,
            merge_punctuations,
        )

        network = self.model.model
        tokenizer = Tokenizer(
            self.model.hf_tokenizer, network.is_multilingual, "transcribe", language
        )
        prompt = self.model.get_prompt(tokenizer, [], without_timestamps=True)
        results = network.generate(
            _stored(encoded),
            [prompt] * len(encoded),
            beam_size=1,
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
            return_scores=True,
            return_no_speech_prob=True,
        )
        decoded = []
        for result, chunk, length in zip(results, encoded, lengths, strict=True):
            [written] = result.sequences_ids
            tokens = [token for token in written if token < tokenizer.eot]
            words = []
            if tokens:
                frames = round(length * self.model.frames_per_second)
                [words] = self.model.find_alignment(tokenizer, [tokens], _stored([chunk]), frames)
                merge_punctuations(words, OPENING, CLOSING)
            decoded.append(
                Decoded(
                    words=[(w["word"], w["start"], w["end"]) for w in words if w["word"]],
                    log_probability=result.scores[0],
                    no_speech=result.no_speech_prob,
                    is_cut_off=len(written) >= MOST_TOKENS - len(prompt),
                    is_repetitive=get_compression_ratio(tokenizer.decode(tokens)) > REPETITIVE,
                )
            )
        return decoded


def _stored(encoded: Sequence[np.ndarray]) -> Any:
    """A batch, as CTranslate2 takes it."""
    from ctranslate2 import StorageView

    return StorageView.from_array(np.stack(encoded))
