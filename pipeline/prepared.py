"""Read what the `prepare` stage wrote. This is no stage itself."""

from dataclasses import replace
from pathlib import Path

from hgf.data.manifest import read_manifest
from hgf.data.schema import Utterance, located
from hgf.data.store import read_json
from hgf.workspace import paths


def with_media(utterances: list[Utterance]) -> list[Utterance]:
    """The utterances with every clip's path absolute."""
    return located(utterances, Path(read_json(paths.MEDIA_FOLDER)))


def with_test_labels() -> list[Utterance]:
    """The whole corpus, for the stages that score."""
    labels = {u.key: u.label for u in read_manifest(paths.TEST_LABELS)}
    return [replace(u, label=labels.get(u.key, u.label)) for u in read_manifest(paths.MANIFEST)]
