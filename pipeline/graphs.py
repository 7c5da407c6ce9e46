"""Join the manifest and the features into one file of graphs for each split."""

from pathlib import Path

from hgf.components.settings import read_section
from hgf.data.manifest import read_manifest
from hgf.data.schema import MODALITIES
from hgf.data.store import write_json
from hgf.graphs.build import build_graphs
from hgf.graphs.masking import describe_masking
from hgf.graphs.settings import GraphSettings
from hgf.vectors import Vectors
from hgf.workspace.stage import stage

OUT = Path("outputs/graphs")

with stage("graphs") as params:
    settings = read_section(params, "graphs", GraphSettings)
    utterances = read_manifest(Path("outputs/prepare/manifest.parquet"))
    # The extractor of an unwanted modality got no utterance, and left neither vectors nor flags.
    features: dict[str, Vectors] = {
        modality: vectors
        for modality in MODALITIES
        if (vectors := Vectors.read(Path("outputs", modality, "features.safetensors"))).by_key
        or vectors.flags
    }
    for split, graphs in build_graphs(utterances, features, settings.window).items():
        graphs.write(OUT / f"{split}.safetensors")
    summary = {"settings": settings.model_dump(), **describe_masking(utterances, features)}
    write_json(OUT / "summary.json", summary)
