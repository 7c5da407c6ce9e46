"""The base class of every corpus reader."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hgf.components.component import Component
from hgf.corpora.corpus import ANYWHERE, Corpus
from hgf.corpora.limits import require_within_limits
from hgf.corpora.splitting import with_every_split
from hgf.corpora.validation import checked
from hgf.data.schema import Utterance
from hgf.errors import UserError


class CorpusReader(Component):
    """Reads a corpus in a layout of its own. `hgf new corpus NAME` writes one to start from.

    A subclass gives `utterances`. One that has findings, counts or features too gives `read`.

    Args:
        settings: An instance of its nested `Settings` class, from the `corpus` section.
    """

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    def utterances(self, root: Path) -> Iterable[Utterance]:
        """Every utterance, in the order spoken.

        Where every split is train, or None, dev and test are held out.

        Args:
            root: The folder or file that `corpus.root` names. A clip's path is absolute, or starts
                at that folder.
        """
        raise UserError(f"{type(self).__name__} needs a method `utterances(self, root)`.")

    def read(self, root: Path) -> Corpus:
        """The whole corpus at `root`: what `utterances` gives, checked, with every split."""
        # With an absolute root, `root / name` and `name` are the same clip.
        place = root.absolute()
        folder = place if place.is_dir() else place.parent
        file = f"{type(self).__module__.replace('.', '/')}.py"
        utterances = checked(self.utterances(place) or (), folder, file)
        require_within_limits(root, utterances)
        corpus = Corpus(root if root.is_dir() else root.parent, utterances, files=[ANYWHERE])
        return with_every_split(corpus)
