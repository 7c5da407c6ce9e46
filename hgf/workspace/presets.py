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
    "finetune.model": ["FacebookAI/roberta-large", "answerdotai/ModernBERT-large"],
    "finetune.lora_rank": 16,
    "finetune.epochs": 4,
    "finetune.context": True,
    "model.correction": True,
    "audio.extractor": "openai/whisper-base",
}
PRESETS: dict[str, dict[str, Any]] = {
    "paper": FULL_SIZE | {"train.modality_dropout": 0, "train.batch_size": 32, "train.epochs": 80},
    "best": FULL_SIZE | WINS_ON_DEV,
}
CORPUS_VALUES: dict[str, dict[str, Any]] = {"meld": {"graphs.window": 12}}
