"""What the extractors' stages share."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hgf.data.manifest import read_manifest
from hgf.data.schema import SOURCES, Modality, Utterance, located
from hgf.data.store import read_json
from hgf.features.choice import Chosen
from hgf.features.saved import write_stage
from hgf.vectors import Vectors

PREPARED = Path("outputs/prepare")


def media_part(modality: Modality) -> list[Utterance]:
    rows = read_manifest(PREPARED / f"{SOURCES[modality]}.parquet")
    return located(rows, Path(read_json(PREPARED / "media_folder.json")))


def run_extractor(modality: Modality, params: Mapping[str, Any], **attributes: Any) -> None:
    """Features that came with the corpus are passed on as they are."""
    out, chosen = Path("outputs", modality), None
    vectors = Vectors.read(PREPARED / f"given_{modality}.safetensors")
    if utterances := media_part(modality):
        chosen = Chosen.new(modality, params)
        vars(chosen.extractor).update(attributes)
        chosen.fit(utterances)
        vectors = chosen.extract(utterances)
    vectors.write(out / "features.safetensors")
    write_stage(chosen, out)
