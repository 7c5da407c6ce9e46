"""Join the manifest and the features into one file of graphs for each split."""

from hgf.components.settings import read_section
from hgf.data.manifest import read_manifest
from hgf.data.schema import MODALITIES
from hgf.data.store import write_json
from hgf.graphs.masking import describe_masking
from hgf.graphs.settings import GraphSettings
from hgf.models.training.graphs import training_graphs
from hgf.vectors import Vectors
from hgf.workspace import paths
from hgf.workspace.stage import stage

with stage("graphs") as params:
    utterances = read_manifest(paths.MANIFEST)
    features: dict[str, Vectors] = {}
    for modality in MODALITIES:
        vectors = Vectors.read(paths.features(modality))
        if vectors.by_key:  # One that was wanted and is empty has stopped the run already.
            features[modality] = vectors
    for split, graphs in training_graphs(utterances, features, params).items():
        graphs.write(paths.graphs(split))
    settings = read_section(params, "graphs", GraphSettings)
    summary = {"settings": settings.model_dump(), **describe_masking(utterances, features)}
    write_json(paths.summary("graphs"), summary)
