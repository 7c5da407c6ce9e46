"""A bundle: one folder with all that prediction needs, and a hash of each file in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hgf.bundle.index import INDEX, BundleIndex, read_index
from hgf.bundle.learnt import Learnt, read_learnt
from hgf.bundle.typical import Typical, read_typical
from hgf.features.fitted import FittedExtractor
from hgf.models.stored import StoredModel

READY = Path(__file__).with_name("ready")
CODE = "code"
MODEL = "model.safetensors"
TYPICAL = "typical-features.safetensors"
LEARNT = "learnt.safetensors"


@dataclass(frozen=True)
class Bundle:
    """A trained model with its extractors, each of which is loaded when first needed."""

    index: BundleIndex
    model: StoredModel
    typical: dict[str, Typical]  # Tells which features are unlike those of training
    extractors: Mapping[str, FittedExtractor]
    learnt: Sequence[Learnt]  # For its own training and each before it, where that kept a record
    folder: Path | None = None  # Where it was read from, unless it has just been trained


def locate_bundle(name: Path | str | None) -> Path:
    """No name means the ready model, as does `ready` where no bundle has that name."""
    if name is None or (str(name) == READY.name and not Path(name, INDEX).exists()):
        return READY
    return Path(name).expanduser()


def open_bundle(folder: Path, trust_code: bool = False, code: Path | None = None) -> Bundle:
    """Check and read the bundle in `folder`.

    Args:
        folder: The bundle.
        trust_code: Whether code that it carries may be run.
        code: A trusted folder whose files stand in for those that it carries.
    """
    index = read_index(folder)
    folder = folder.absolute()
    if trust_code:
        code = folder / CODE
    extractors: dict[str, FittedExtractor] = {}
    for modality, facts in index.extractors.items():
        extractors[modality] = FittedExtractor(modality, facts, folder / facts["bundled_in"], code)
        # Code that is not trusted is refused now, and not when a recording first needs it.
        extractors[modality].choice.code_files()
    model = StoredModel.read(folder / MODEL, code)
    learnt = read_learnt(folder / LEARNT) if LEARNT in index.files else []
    return Bundle(index, model, read_typical(folder / TYPICAL), extractors, learnt, folder)
