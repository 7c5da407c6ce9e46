"""A Whisper model from the hub or a folder, in the form that faster-whisper runs."""

import json
import tempfile
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from hgf.compute.cache import entry_path, read_entry, write_entry
from hgf.compute.hub import fetching, quiet_transformers
from hgf.compute.progress import note
from hgf.compute.versions import versions
from hgf.data.store import digest
from hgf.staleness.fingerprints import fingerprints

REVISION = 2  # Raise it when a conversion that is already in a cache must be made again.
SOUND_POSITIONS, TEXT_POSITIONS = 1500, 448
PROMPT_TOKENS = {"<|endoftext|>", "<|startoftranscript|>", "<|transcribe|>", "<|notimestamps|>"}


def converted_files(name: str) -> dict[str, bytes]:
    """The content of each file that faster-whisper needs, for the model `name`.

    The conversion is kept in the cache. A folder is converted again when its files change.
    """
    folder = Path(name).expanduser()
    content = None
    if folder.is_dir():
        name = str(folder.resolve())
        content = fingerprints(folder, [path.name for path in folder.iterdir()])
    entry = entry_path("recognisers", digest(content or name, versions("ctranslate2"), REVISION))
    if found := read_entry(entry):
        arrays = found[0]  # Each is dropped as it is copied, to hold the model only once.
        return {file: arrays.pop(file).tobytes() for file in list(arrays)}
    note(f"Preparing the speech recogniser {name}. This is done once.")
    files = _convert(name)
    write_entry(entry, {file: np.frombuffer(data, np.uint8) for file, data in files.items()})
    return files


def _convert(name: str) -> dict[str, bytes]:
    import torch
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoConfig, WhisperProcessor

    with (
        fetching(f"the speech recogniser '{name}'", "Name a Whisper model, or give a transcript."),
        quiet_transformers(),
        torch.random.fork_rng([]),
        tempfile.TemporaryDirectory() as scratch,
    ):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type != "whisper":
            raise ValueError(f"it is a {config.model_type} model.")
        processor = WhisperProcessor.from_pretrained(name)
        _require_matching_parts(config, processor)
        folder = Path(scratch, "model")
        TransformersConverter(name).convert(str(folder), quantization="int8")
        files = {path.name: path.read_bytes() for path in folder.iterdir()}
    settings = _mended(json.loads(files["config.json"]), config, processor.tokenizer.get_vocab())
    return files | {
        "config.json": json.dumps(settings).encode(),
        "tokenizer.json": processor.tokenizer.backend_tokenizer.to_str().encode(),
        "preprocessor_config.json": processor.feature_extractor.to_json_string().encode(),
    }


def _require_matching_parts(config: Any, processor: Any) -> None:
    """CTranslate2 checks none of this, and may crash on it."""
    vocabulary = processor.tokenizer.get_vocab()
    if not vocabulary.keys() >= PROMPT_TOKENS:
        raise ValueError("it has no tokenizer. Copy that from the model that it was tuned from.")
    if max(vocabulary[token] for token in PROMPT_TOKENS) >= config.vocab_size:
        raise ValueError("its tokenizer belongs to another model.")
    if processor.feature_extractor.feature_size != config.num_mel_bins:
        raise ValueError("its preprocessor_config.json belongs to another model.")
    if (
        config.max_source_positions < SOUND_POSITIONS
        or config.max_target_positions < TEXT_POSITIONS
    ):
        raise ValueError("it was cut down to hear less than 30 s at a time.")


def _mended(settings: dict[str, Any], config: Any, vocabulary: dict[str, int]) -> dict[str, Any]:
    """Fill in what a tuned or distilled model's generation_config.json lacks or has wrong."""
    from faster_whisper.tokenizer import _LANGUAGE_CODES

    layers = range(config.decoder_layers)
    heads = range(config.decoder_attention_heads)
    # A distilled model often still names heads in its teacher's deeper decoder.
    if not all(layer in layers and head in heads for layer, head in settings["alignment_heads"]):
        settings["alignment_heads"] = list(product(layers[len(layers) // 2 :], heads))
    tokens = [f"<|{code}|>" for code in _LANGUAGE_CODES]
    settings["lang_ids"] = sorted(vocabulary[token] for token in tokens if token in vocabulary)
    for key in ("suppress_ids", "suppress_ids_begin"):
        settings[key] = settings.get(key) or []
    return settings
