"""Read the corpus that the settings name."""

from pathlib import Path

from hgf.corpora.corpus import Corpus
from hgf.corpora.limits import require_within_limits
from hgf.corpora.settings import READERS, CorpusSettings
from hgf.errors import UserError


def read_corpus(settings: CorpusSettings) -> Corpus:
    reader, root = READERS.find(settings.kind), Path(settings.root).expanduser()
    own = READERS.settings_for(reader, settings.kind, settings.own)
    if not root.exists():
        raise UserError(f"The corpus {root} does not exist. Check the path.")
    corpus: Corpus = reader(own).read(root)
    require_within_limits(root, corpus.utterances)
    return corpus
