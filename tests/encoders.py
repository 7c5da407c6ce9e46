"""Tiny encoders with random weights, so that no test downloads a model."""

import re
from pathlib import Path

DEMO = Path(__file__).parents[1] / "examples/demo/corpus"


def write_tiny_encoder(folder, kind="roberta", **changes):
    from hgf.doctor.made_up import write_encoder

    words = set(re.findall(r"[a-z]+|[!?.]", (DEMO / "utterances.csv").read_text().lower()))
    return write_encoder(folder, words, kind, **changes)


def write_tiny_speech_encoder(folder, kind):
    import torch
    import transformers

    shapes = {
        "whisper": {
            "d_model": 16,
            **{f"{part}_layers": 2 for part in ("encoder", "decoder")},
            **{f"{part}_attention_heads": 2 for part in ("encoder", "decoder")},
            **{f"{part}_ffn_dim": 16 for part in ("encoder", "decoder")},
        },
        "wav2vec2": {
            "hidden_size": 16,
            "num_hidden_layers": 2,
            "num_attention_heads": 2,
            "intermediate_size": 16,
            "conv_dim": [8] * 7,
        },
    }
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **shapes[kind])
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    frontend = "WhisperFeatureExtractor" if kind == "whisper" else "Wav2Vec2FeatureExtractor"
    getattr(transformers, frontend)().save_pretrained(folder)
    return folder
