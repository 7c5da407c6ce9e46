"""Crop the speaker's face from each utterance's video, if the visual extractor asks for that."""

from hgf.components.settings import read_section
from hgf.compute.versions import versions
from hgf.data.manifest import read_manifest
from hgf.data.store import write_json
from hgf.features.cache import Cache
from hgf.features.registry import FacesSettings, needs_face_crops
from hgf.features.visual.detector import REPOSITORY, REVISION
from hgf.features.visual.faces import LIBRARIES, extract_faces
from hgf.workspace import paths
from hgf.workspace.prepared import with_media
from hgf.workspace.stage import stage

with stage("faces") as params:
    settings = read_section(params, "faces", FacesSettings)
    utterances = []
    if needs_face_crops(params):
        utterances = with_media(read_manifest(paths.utterances("visual")))
    extract_faces(utterances, settings.fps, Cache()).write(paths.FACE_CROPS)
    summary = {"settings": settings.model_dump(), "versions": versions(*LIBRARIES)}
    if any(utterance.video and not utterance.video.face for utterance in utterances):
        summary["detector"] = {"model": REPOSITORY, "revision": REVISION}
    write_json(paths.summary("faces"), summary if utterances else {})
