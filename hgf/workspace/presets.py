"""Parameter values for real corpora. The checkout's params.yaml is sized for the demo."""

from typing import Any

FULL_SIZE: dict[str, Any] = {
    "finetune.model": "FacebookAI/roberta-large",
    "finetune.frozen_layers": 0,
    "finetune.epochs": 3,
    "finetune.batch_size": 32,
    "train.seeds": [0, 1, 2, 3, 4],
    "train.batch_size": "auto",
    "train.epochs": "auto",
}
WINS_ON_DEV: dict[str, Any] = {
    "finetune.context": True,
    "model.correction": True,
    "audio.extractor": "openai/whisper-base",
}
SCORED = {"dev": 2_500, "test": 100}  # `hgf evaluate` scores the whole test splits.
# The recipe of the model that ships with hgf. Its root holds the three corpora's folders.
READY: dict[str, Any] = {
    "corpus.modalities": ["text"],
    "corpus.parts": [
        {"kind": "meld", "root": "meld", "repeat": 3, "most": {"test": 100}},
        {"kind": "goemotions", "root": "goemotions", "most": {"train": 22_000, **SCORED}},
        {"kind": "dailydialog", "root": "dailydialog", "most": {"train": 30_000, **SCORED}},
    ],
    "finetune.model": "FacebookAI/roberta-base",
    "finetune.lora_rank": 16,
    "finetune.context": True,
    "finetune.vary": 0.3,
    "finetune.epochs": 1,
    "finetune.batch_size": 48,
    "finetune.head_lr": 1e-3,
    "model.name": "no-context",
    "train.seeds": [0],
    "train.epochs": 4,
}
PRESETS: dict[str, dict[str, Any]] = {
    "paper": FULL_SIZE | {"train.modality_dropout": 0, "train.batch_size": 32, "train.epochs": 80},
    "best": FULL_SIZE | WINS_ON_DEV,
    "ready": FULL_SIZE | READY,
}
CORPUS_VALUES: dict[str, dict[str, Any]] = {"meld": {"graphs.window": 12}}
