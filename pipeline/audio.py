"""Describe each utterance's sound."""

from hgf.features.stages import run_extractor
from hgf.workspace.stage import stage

with stage("audio") as params:
    run_extractor("audio", params)
