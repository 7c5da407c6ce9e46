"""A Whisper model from the hub or a folder, in the form that faster-whisper runs."""

import tempfile
from pathlib import Path

import numpy as np

from hgf.compute.cache import entry_path, read_entry, write_entry
from hgf.compute.hub import fetching, quiet_transformers
from hgf.compute.progress import note
from hgf.compute.versions import versions
from hgf.data.store import digest
from hgf.staleness.fingerprints import fingerprints


def converted_files(name: str) -> dict[str, bytes]:
    """The conversion is kept in the cache. A folder is converted again when its files change."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        name = str(folder.resolve())
    content = fingerprints(folder, [p.name for p in folder.iterdir()]) if folder.is_dir() else None
    entry = entry_path("recognisers", digest(content or name, versions("ctranslate2")))
    if found := read_entry(entry):
        return {file: found[0].pop(file).tobytes() for file in list(found[0])}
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
        kind = AutoConfig.from_pretrained(name, trust_remote_code=False).model_type
        if kind != "whisper":
            raise ValueError(f"it is a {kind} model.")
        processor, folder = WhisperProcessor.from_pretrained(name), Path(scratch, "model")
        TransformersConverter(name).convert(str(folder), quantization="int8")
        return {path.name: path.read_bytes() for path in folder.iterdir()} | {
            "tokenizer.json": processor.tokenizer.backend_tokenizer.to_str().encode(),
            "preprocessor_config.json": processor.feature_extractor.to_json_string().encode(),
        }
