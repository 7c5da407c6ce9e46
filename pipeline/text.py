"""Describe each utterance's words with the fitted extractor."""

from hgf.data.manifest import read_manifest
from hgf.features.fitted import FittedExtractor
from hgf.vectors import Vectors
from hgf.workspace import paths
from hgf.workspace.stage import stage

with stage("text"):
    extractor = FittedExtractor.read("text", paths.extractor("text"))
    if extractor:
        vectors = extractor.extract_corpus(read_manifest(paths.utterances("text")))
    else:  # Text is not wanted, or its features came with the corpus.
        vectors = Vectors.read(paths.given_features("text"))
    vectors.write(paths.features("text"))
