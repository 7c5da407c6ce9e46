"""Dialogues and an encoder that are made on the spot."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from hgf.compute.hub import quiet_transformers
from hgf.data.schema import GENDERS, SPLITS, Utterance
from hgf.vectors import Vectors

DIMS = {"audio": 6, "text": 8, "visual": 5}
LABELS = ["anger", "joy", "neutral"]


def make_corpus(
    dialogues: int = 6,
    length: int = 7,
    dims: Mapping[str, int] = DIMS,
    signal: float = 0.0,
    seed: int = 0,
) -> tuple[list[Utterance], dict[str, Vectors]]:
    """Utterances and features. With no `signal`, the features are pure noise."""
    random = np.random.default_rng(seed)
    utterances = []
    features = {modality: Vectors(width) for modality, width in dims.items()}
    for split in SPLITS:
        for dialogue in range(dialogues):
            for turn in range(random.integers(1, length + 1)):
                label = random.integers(len(LABELS))
                speaker = random.integers(4)
                name = f"person {speaker}"
                gender = GENDERS[speaker % 2]
                utterance = Utterance(
                    split, str(dialogue), str(turn), name, "", LABELS[label], gender
                )
                utterances.append(utterance)
                for vectors in features.values():
                    vector = random.normal(size=vectors.width).astype("f4")
                    vector[label] += signal
                    vectors.by_key[utterance.key] = vector
    return utterances, features


def write_encoder(
    folder: Path, words: Iterable[str], kind: str = "roberta", **changes: Any
) -> Path:
    """A tiny encoder with random weights, which knows just these words."""
    import transformers
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    vocabulary = ["<s>", "<pad>", "</s>", "<unk>", *sorted(words)]
    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(vocabulary)}, "<unk>"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", unk_token="<unk>"
    ).save_pretrained(folder)
    shape = {
        "vocab_size": len(vocabulary),
        "hidden_size": 32,
        "num_hidden_layers": 3,
        "num_attention_heads": 2,
        "intermediate_size": 64,
        "max_position_embeddings": 40,
        "pad_token_id": 1,
        "initializer_range": 0.1,
    }
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **shape | changes)
    with quiet_transformers():
        transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder
