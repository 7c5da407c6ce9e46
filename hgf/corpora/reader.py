"""What every corpus reader is."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hgf.components.kind import Component
from hgf.corpora.corpus import Corpus
from hgf.data.schema import Utterance
from hgf.errors import UserError


class CorpusReader(Component):
    """A subclass gives `utterances`, or `read` if it has findings, counts or features too."""

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    def utterances(self, root: Path) -> Iterable[Utterance]:
        """In the order spoken. Media paths are absolute, or start at the corpus's folder.

        Where every split is train, or None, dev and test are held out.
        """
        raise UserError(f"{type(self).__name__} needs a method `utterances(self, root)`.")

    def read(self, root: Path) -> Corpus:
        utterances = list(self.utterances(root) or ())
        return Corpus(root if root.is_dir() else root.parent, utterances)
