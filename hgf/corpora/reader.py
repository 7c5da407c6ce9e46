"""What every corpus reader is."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hgf.components.kind import Component
from hgf.corpora.corpus import Corpus
from hgf.data.schema import Utterance


class CorpusReader(Component):
    """A subclass gives `utterances`, or `read` if it has findings, counts or features too."""

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    def utterances(self, root: Path) -> Iterable[Utterance]:
        """In the order spoken. Media paths are absolute, or start at the corpus's folder."""
        raise NotImplementedError

    def read(self, root: Path) -> Corpus:
        return Corpus(root if root.is_dir() else root.parent, list(self.utterances(root)))
