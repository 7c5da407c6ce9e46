"""Describe each utterance's sound."""

from hgf.data.manifest import read_manifest
from hgf.data.store import write_json
from hgf.features.fitted import FittedExtractor
from hgf.vectors import Vectors
from hgf.workspace import paths
from hgf.workspace.prepared import with_media
from hgf.workspace.stage import stage

with stage("audio") as params:
    utterances = with_media(read_manifest(paths.utterances("audio")))
    if utterances:
        extractor = FittedExtractor.fit("audio", params, utterances, paths.extractor("audio"))
        vectors = extractor.extract_corpus(utterances)
    else:  # The modality is not wanted, or its features came with the corpus.
        vectors = Vectors.read(paths.given_features("audio"))
        write_json(paths.summary("audio"), {})
    vectors.write(paths.features("audio"))
