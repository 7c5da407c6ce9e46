"""Fine-tuning on MELD's text: its time against transformers' Trainer, and adapters' memory."""

import contextlib
import io
import multiprocessing
import os
import resource
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import transformers

from benchmarks.timing import seconds
from hgf.compute.device import computing, pick_device, resolve_precision
from hgf.compute.hub import quiet_transformers
from hgf.corpora.readers.meld import read_meld
from hgf.data.schema import Utterance, group_dialogues, training_labels
from hgf.features.text.adapters import Adapter
from hgf.features.text.encoder import TextEncoder
from hgf.features.text.finetuning import WEIGHT_DECAY, Tuner
from hgf.features.text.settings import FinetuneSettings
from hgf.features.text.transformer import Transformer

ENCODER = "distilbert/distilroberta-base"
SETTINGS = FinetuneSettings(model=ENCODER, frozen_layers=0, batch_size=32)
SAMPLE = 768
Epoch = Callable[[Sequence[Utterance]], object]


@computing()
def measure(data: Path) -> dict[str, float]:
    corpus = read_meld(data / "meld").utterances
    train = [u for u in corpus if u.split == "train"]
    drawn = [train[row] for row in np.random.default_rng(0).permutation(len(train))]
    times = []
    for make in (_trainers_epoch, _our_epoch):
        epoch = make(corpus)
        epoch(drawn[-SETTINGS.batch_size :])  # Warm-up
        times.append(seconds(partial(epoch, drawn[:SAMPLE])))
    return {"trainer_seconds": times[0], "our_seconds": times[1], "ratio": times[0] / times[1]}


def adapter_memory(data: Path) -> dict[str, float]:
    """RoBERTa-Large, each way in a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as new:
        whole, adapters = (new.submit(_peak_gigabytes, data, rank).result() for rank in (0, 16))
    return {"whole_gb": whole, "adapters_gb": adapters, "ratio": adapters / whole}


def _peak_gigabytes(data: Path, rank: int) -> float:
    """Two epochs, so that the best one's weights are held, on the dialogues with most text."""
    corpus, rows = read_meld(data / "meld").utterances, []
    for split, count in (("train", 4), ("dev", 1)):
        dialogues = group_dialogues(u for u in corpus if u.split == split)
        dialogues.sort(key=lambda dialogue: sum(len(u.text) for u in dialogue))
        rows += [u for dialogue in dialogues[-count:] for u in dialogue]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["HGF_CACHE"] = cache
        Transformer(FinetuneSettings(lora_rank=rank, context=True, epochs=2)).fit(rows)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def _our_epoch(corpus: Sequence[Utterance]) -> Epoch:
    encoder = TextEncoder(Adapter(ENCODER), 0, SETTINGS.max_tokens, pick_device())
    tuner = Tuner(encoder, corpus, SETTINGS)

    def epoch(rows: Sequence[Utterance]) -> None:
        tuner.train = list(rows)
        for batch in tuner.batches(0, np.random.default_rng(0)):
            tuner.step(batch).item()

    return epoch


@quiet_transformers()
def _trainers_epoch(corpus: Sequence[Utterance]) -> Epoch:
    """Like ours, it has batches by length, this CPU's precision and fixed word embeddings."""
    labels, device = training_labels(corpus), pick_device()
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        ENCODER, num_labels=len(labels)
    )
    model.get_input_embeddings().requires_grad_(False)

    def epoch(rows: Sequence[Utterance]) -> None:
        examples = [{**tokenizer(u.text), "label": labels.index(str(u.label))} for u in rows]
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            options = transformers.TrainingArguments(
                folder,
                per_device_train_batch_size=SETTINGS.batch_size,
                num_train_epochs=1,
                weight_decay=WEIGHT_DECAY,
                train_sampling_strategy="group_by_length",
                bf16=resolve_precision("auto", device) == "bf16",
                use_cpu=device.type == "cpu",
                save_strategy="no",
                disable_tqdm=True,
            )
            transformers.Trainer(model, options, None, examples, processing_class=tokenizer).train()

    return epoch
