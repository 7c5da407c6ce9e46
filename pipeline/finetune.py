"""Fit the text extractor to the training split."""

from pathlib import Path

from hgf.data.manifest import read_manifest
from hgf.features.choice import Chosen
from hgf.features.saved import write_stage
from hgf.workspace.stage import stage

with stage("finetune") as params:
    chosen = None
    if utterances := read_manifest(Path("outputs/prepare/finetune.parquet")):
        chosen = Chosen.new("text", params)
        chosen.fit(utterances)
    write_stage(chosen, Path("outputs/finetune"))
