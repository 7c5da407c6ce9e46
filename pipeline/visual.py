"""Describe each utterance's picture."""

from hgf.data.manifest import read_manifest
from hgf.data.store import write_json
from hgf.features.face_crops import FaceCrops
from hgf.features.fitted import FittedExtractor
from hgf.features.registry import needs_face_crops
from hgf.vectors import Vectors
from hgf.workspace import paths
from hgf.workspace.prepared import with_media
from hgf.workspace.stage import stage

with stage("visual") as params:
    utterances = with_media(read_manifest(paths.utterances("visual")))
    if utterances:
        extractor = FittedExtractor.fit("visual", params, utterances, paths.extractor("visual"))
        crops = FaceCrops.read(paths.FACE_CROPS) if needs_face_crops(params) else None
        vectors = extractor.extract_corpus(utterances, crops)
    else:  # The modality is not wanted, or its features came with the corpus.
        vectors = Vectors.read(paths.given_features("visual"))
        write_json(paths.summary("visual"), {})
    vectors.write(paths.features("visual"))
