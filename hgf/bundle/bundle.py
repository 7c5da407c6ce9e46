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
# Of several, the first labels the languages that it reads, and the second all others.
READY_NAMES = {
    "ready": ("english", "multilingual"),
    "ready-english": ("english",),
    "ready-multilingual": ("multilingual",),
}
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

    @property
    def name(self) -> str:
        """What a result's `model` column holds."""
        if self.folder and self.folder.parent == READY.absolute():
            return f"ready-{self.folder.name}"
        return self.model.name


def locate_bundles(name: Path | str | None) -> list[Path]:
    """The folders that a model's name stands for. No name means `ready`.

    A ready model's name gives way to a bundle of that name in the current folder.
    """
    if name is not None and (str(name) not in READY_NAMES or Path(name, INDEX).exists()):
        return [Path(name).expanduser()]
    return [READY / folder for folder in READY_NAMES[str(name or "ready")]]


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
