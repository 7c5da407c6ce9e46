"""Where each stage's files lie, from the workspace's folder. dvc.yaml lists the same paths."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hgf.data.schema import SOURCES
from hgf.data.store import digest

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
CARD_NOTES = Path("card.md")
OUTPUTS = Path("outputs")
REPORTS = Path("reports")
BUNDLE = Path("bundle")

STAMPS = OUTPUTS / "stamps"
MANIFEST = OUTPUTS / "prepare/manifest.parquet"  # Every utterance, with no test label
TEST_LABELS = OUTPUTS / "prepare/test_labels.parquet"
TEXT_TO_FIT = OUTPUTS / "prepare/finetune.parquet"
MEDIA_FOLDER = OUTPUTS / "prepare/media_folder.json"
LEARNT = OUTPUTS / "prepare/learnt.safetensors"
SOURCE = OUTPUTS / "prepare/source.json"
FACE_CROPS = OUTPUTS / "faces/crops.safetensors"
PRIVATE = OUTPUTS / "evaluate/private.json"


def stamp(stage: str) -> Path:
    return STAMPS / f"{stage}.json"


def summary(stage: str) -> Path:
    return OUTPUTS / stage / "summary.json"


def utterances(modality: str) -> Path:
    """The part of the manifest that this modality's extractor sees."""
    return OUTPUTS / f"prepare/{SOURCES[modality]}.parquet"


def given_features(modality: str) -> Path:
    """Those that came with the corpus, if any did."""
    return OUTPUTS / f"prepare/given_{modality}.safetensors"


def extractor(modality: str) -> Path:
    """The folder of the stage that fits this modality's extractor."""
    return OUTPUTS / ("finetune" if modality == "text" else modality)


def features(modality: str) -> Path:
    return OUTPUTS / modality / "features.safetensors"


def graphs(split: str) -> Path:
    return OUTPUTS / f"graphs/{split}.safetensors"


def model(seed: int) -> Path:
    return OUTPUTS / f"train/seed-{seed}/model.safetensors"


def run(seed: int) -> Path:
    """The summary of one seed's training."""
    return model(seed).with_name("summary.json")


def train_seconds(run: Mapping[str, Any]) -> Path:
    """How long the run with this summary took. It is no output, since those never vary."""
    return Path(".dvc/tmp/hgf-train-seconds", f"{digest(run)}.json")
