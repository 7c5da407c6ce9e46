"""A bundle: one folder with all that prediction needs, and a hash of each file in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from hgf.bundle.index import INDEX, BundleIndex, read_index
from hgf.bundle.typical import Typical, read_typical
from hgf.features.choice import EXTRACTORS, Chosen
from hgf.features.saved import Saved
from hgf.models.stored import StoredModel
from hgf.staleness.sources import is_plugin

READY = Path(__file__).with_name("ready")
CODE = "code"
MODEL, TYPICAL = "model.safetensors", "typical-features.safetensors"


@dataclass(frozen=True)
class Bundle:
    index: BundleIndex
    model: StoredModel
    typical: dict[str, Typical]
    extractors: Mapping[str, Chosen | Saved]
    code: Path | None = Path()  # Where the paths of the user's own components start
    folder: Path | None = None  # Where it was read from


def locate_bundle(name: Path | str | None) -> Path:
    """No name means the ready model, as does `ready` where no bundle has that name."""
    if name is None or (str(name) == READY.name and not Path(name, INDEX).exists()):
        return READY
    return Path(name).expanduser()


def open_bundle(folder: Path, trust_code: bool = False, code: Path | None = None) -> Bundle:
    """`code` is a trusted folder whose files stand in for those that the bundle carries."""
    index, folder = read_index(folder), folder.absolute()
    code = folder / CODE if trust_code else code
    extractors: dict[str, Saved] = {}
    for modality, known in index.extractors.items():
        if is_plugin(known["extractor"]):  # Refused now, not when a recording first needs it
            EXTRACTORS[modality].source(known["extractor"], code)
        extractors[modality] = Saved(modality, known, folder / known["bundled_in"], code)
    model = StoredModel.read(folder / MODEL, code)
    return Bundle(index, model, read_typical(folder / TYPICAL), extractors, code, folder)
