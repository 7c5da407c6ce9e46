"""Crop the speaker's face from each utterance's video, for the built-in visual extractor."""

from pathlib import Path

from hgf.components.settings import read_section
from hgf.compute.versions import versions
from hgf.data.store import write_json
from hgf.features.stages import media_part
from hgf.features.visual.detector import REPOSITORY, REVISION
from hgf.features.visual.faces import LIBRARIES, FacesSettings, extract_faces
from hgf.workspace.stage import stage, stamp_content

OUT = Path("outputs/faces")

with stage("faces") as params:
    settings = read_section(params, "faces", FacesSettings)
    utterances = media_part("visual") if stamp_content("faces")["wanted"] else []
    extract_faces(utterances, settings.fps).write(OUT / "crops.safetensors")
    summary = {"settings": settings.model_dump(), "versions": versions(*LIBRARIES)}
    if any(utterance.video and not utterance.video.face for utterance in utterances):
        summary["detector"] = {"model": REPOSITORY, "revision": REVISION}
    write_json(OUT / "summary.json", summary if utterances else {})
