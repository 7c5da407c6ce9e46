"""Read what the `prepare` stage wrote in the workspace at `root`."""

from dataclasses import replace
from pathlib import Path

from hgf.data.manifest import read_manifest
from hgf.data.schema import Utterance, located
from hgf.data.store import read_json
from hgf.workspace import paths


def with_media(utterances: list[Utterance], root: Path = Path()) -> list[Utterance]:
    """The utterances with every clip's path absolute."""
    return located(utterances, root / read_json(root / paths.MEDIA_FOLDER))


def with_test_labels(root: Path = Path()) -> list[Utterance]:
    """The whole corpus, for the stages that score."""
    labels = {u.key: u.label for u in read_manifest(root / paths.TEST_LABELS)}
    rows = read_manifest(root / paths.MANIFEST)
    return [replace(u, label=labels.get(u.key, u.label)) for u in rows]
