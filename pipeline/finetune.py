"""Fit the text extractor to the training split."""

from hgf.data.manifest import read_manifest
from hgf.data.store import write_json
from hgf.features.fitted import FittedExtractor
from hgf.workspace import paths
from hgf.workspace.stage import stage

with stage("finetune") as params:
    utterances = read_manifest(paths.TEXT_TO_FIT)
    if utterances:
        FittedExtractor.fit("text", params, utterances, paths.extractor("text"))
    else:
        write_json(paths.summary("finetune"), {})
