"""Describe each utterance's picture."""

from pathlib import Path

from hgf.features.stages import run_extractor
from hgf.features.visual.crops import FaceCrops
from hgf.workspace.stage import stage

with stage("visual") as params:
    run_extractor("visual", params, crops=FaceCrops.read(Path("outputs/faces/crops.safetensors")))
