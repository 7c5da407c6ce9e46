"""Describe each utterance's words with the fitted extractor."""

from pathlib import Path

from hgf.data.manifest import read_manifest
from hgf.features.saved import Saved
from hgf.vectors import Vectors
from hgf.workspace.stage import stage

with stage("text"):
    vectors = Vectors.read(Path("outputs/prepare/given_text.safetensors"))
    if saved := Saved.from_stage("text", Path("outputs/finetune")):
        saved.chosen.extractor.cached = True
        vectors = saved.extract(read_manifest(Path("outputs/prepare/text.parquet")))
    vectors.write(Path("outputs/text/features.safetensors"))
