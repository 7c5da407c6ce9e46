"""An epoch of fine-tuning on a sample of MELD's text, against a plain transformers loop."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers

from benchmarks.timing import seconds
from hgf.compute.device import pick_device
from hgf.compute.hub import quieten_transformers
from hgf.corpora.meld import read_meld
from hgf.data.schema import Utterance, training_labels
from hgf.features.text.encoder import TextEncoder
from hgf.features.text.passages import write_passages
from hgf.features.text.settings import FinetuneSettings
from hgf.features.text.tuner import MAX_GRADIENT_NORM, WEIGHT_DECAY, Tuner

ENCODER = "distilbert/distilroberta-base"
SETTINGS = FinetuneSettings(model=ENCODER, frozen_layers=0, batch_size=32)
SAMPLE = 768
Epoch = Callable[[Sequence[Utterance]], object]


def measure(data: Path) -> dict[str, float]:
    train = [u for u in read_meld(data / "meld").utterances if u.split == "train"]
    drawn = [train[row] for row in np.random.default_rng(0).permutation(len(train))]
    times = []
    for make in (_plain_epoch, _our_epoch):
        epoch = make(training_labels(train))
        epoch(drawn[-SETTINGS.batch_size :])  # Warm-up
        times.append(seconds(partial(epoch, drawn[:SAMPLE])))
    return {"plain_seconds": times[0], "our_seconds": times[1], "ratio": times[0] / times[1]}


def _our_epoch(labels: list[str]) -> Epoch:
    encoder = TextEncoder(ENCODER, 0, SETTINGS.max_tokens, pick_device())
    tuner = Tuner(encoder, labels, SETTINGS)

    def epoch(rows: Sequence[Utterance]) -> None:
        for batch in tuner.batches(write_passages(encoder, rows, context=False), epoch=0):
            tuner.step(batch)

    return epoch


def _plain_epoch(labels: list[str]) -> Epoch:
    """It tunes what ours does: all but the word embeddings."""
    quieten_transformers()
    device = pick_device()
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        ENCODER, num_labels=len(labels), dtype=torch.float32
    )
    model.to(device).train().get_input_embeddings().requires_grad_(False)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, 5e-5, weight_decay=WEIGHT_DECAY, fused=True)

    def epoch(rows: Sequence[Utterance]) -> None:
        for start in range(0, len(rows), SETTINGS.batch_size):
            batch = rows[start : start + SETTINGS.batch_size]
            inputs = tokenizer([u.text for u in batch], padding=True, return_tensors="pt")
            inputs["labels"] = torch.tensor([labels.index(str(u.label)) for u in batch])
            loss = model(**inputs.to(device)).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, MAX_GRADIENT_NORM)
            optimiser.step()
            optimiser.zero_grad()
            loss.item()

    return epoch
