"""Read the corpus that the settings name."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from hgf.corpora.corpus import Corpus
from hgf.corpora.folds import in_folds
from hgf.corpora.limits import require_within_limits
from hgf.corpora.sampling import sliced
from hgf.corpora.settings import READERS, CorpusSettings
from hgf.errors import UserError

MADE_UP = "made-up.txt"  # In the folder of a corpus whose scores are no evidence, as the demo's


def read_corpus(settings: CorpusSettings) -> Corpus:
    """The corpus, sliced or cut into folds if the settings ask for that."""
    corpus = read_kind(settings.kind, Path(settings.root).expanduser(), settings.own)
    return in_folds(sliced(corpus, settings.most), settings)


def read_kind(kind: str, root: Path, values: Mapping[str, Any]) -> Corpus:
    """Read `root` with the reader named `kind`, whose own settings are `values`."""
    reader = READERS.named(kind, values)
    reader.check()
    if not root.exists():
        raise UserError(f"The corpus {root} does not exist. Check the path.")
    with reader.running():
        corpus = reader.cls(reader.settings).read(root)
    if not isinstance(corpus, Corpus):
        raise UserError(f"{kind}: `read` must return a Corpus. Or write `utterances` instead.")
    require_within_limits(root, corpus.utterances)
    files = [*map(Path, corpus.files), *reader.files_read(), *reader.code_files()]
    marker = corpus.folder / MADE_UP
    if marker.is_file():
        return replace(corpus, made_up=True, files=[*files, marker])
    return replace(corpus, files=files)
