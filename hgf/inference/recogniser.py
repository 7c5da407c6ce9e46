"""Words and times for a recording with no transcript, from Whisper."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import transformers

from hgf.compute.device import pick_device
from hgf.compute.hub import fetching
from hgf.compute.progress import note
from hgf.data.schema import Clip, Seconds
from hgf.files.text import clean_text
from hgf.media.container import MAX_CLIP
from hgf.media.sound import RATE, read_sounds, sound_fault
from hgf.nn.onednn_linear import use_onednn
from hgf.transcripts.turn import Turn

BLOCK: Seconds = 5 * MAX_CLIP  # Memory stays that of one block, however long the recording.
WINDOW: Seconds = 30.0
# Whisper's own thresholds for a window that holds no speech
NO_SPEECH = {"no_speech_threshold": 0.6, "logprob_threshold": -1.0, "temperature": 0.0}


class Recogniser:
    def __init__(self, name: str) -> None:
        with fetching(
            f"the speech recogniser '{name}'", "Name a Whisper model, or give a transcript."
        ):
            self.processor = transformers.WhisperProcessor.from_pretrained(name)
            self.model = transformers.WhisperForConditionalGeneration.from_pretrained(
                name, dtype=torch.float32
            )
        use_onednn(self.model.to(pick_device()).eval())

    def transcribe(self, media: Path, channel: int | None) -> list[Turn]:
        turns: list[Turn] = []
        start = 0.0
        while len(samples := _read_block(media, channel, start)):
            note(f"Transcribing from {start / 60:.0f} min")
            found = [] if sound_fault(samples) else self._segments(samples, start)
            is_last, start = len(samples) < (BLOCK - 1) * RATE, start + BLOCK
            # The block's edge may have cut a sentence, so the next block starts with that one.
            if not is_last and found and (found[-1].start or 0) > start - WINDOW:
                start = found.pop().start or start
            turns += [replace(turn, channel=channel) for turn in found]
            if is_last:
                break
        return turns

    @torch.no_grad()
    def _segments(self, samples: np.ndarray, offset: Seconds) -> list[Turn]:
        length = len(samples) / RATE
        inputs = self.processor(
            samples,
            sampling_rate=RATE,
            truncation=False,
            padding="longest" if length > WINDOW else "max_length",
            return_attention_mask=True,
            return_tensors="pt",
        ).to(self.model.device)
        output = self.model.generate(
            **inputs, return_timestamps=True, return_segments=True, **NO_SPEECH
        )
        turns = []
        for segment in output["segments"][0]:
            words = clean_text(self.processor.decode(segment["tokens"], skip_special_tokens=True))
            start, end = float(segment["start"]), min(float(segment["end"]), length)
            if words and start < end:
                times = round(offset + start, 3), round(offset + end, 3)
                turns.append(Turn(words, *times, flags=("transcribed",)))
        return turns


def _read_block(media: Path, channel: int | None, start: Seconds) -> np.ndarray:
    starts = (start + MAX_CLIP * part for part in range(round(BLOCK / MAX_CLIP)))
    parts = []
    for samples in read_sounds(
        media.parent, [Clip(media.name, at, None, channel) for at in starts]
    ):
        parts.append(samples)
        if len(samples) < (MAX_CLIP - 1) * RATE:
            break
    return np.concatenate(parts)
