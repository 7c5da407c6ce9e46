"""Read the corpus that the settings name."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from hgf.corpora.corpus import Corpus
from hgf.corpora.folds import in_folds
from hgf.corpora.limits import require_within_limits
from hgf.corpora.settings import READERS, CorpusSettings
from hgf.corpora.splitting import with_every_split
from hgf.corpora.validation import checked
from hgf.errors import UserError
from hgf.staleness.sources import is_plugin

MADE_UP = "made-up.txt"  # In the folder of a corpus whose scores are no evidence, as the demo's


def read_corpus(settings: CorpusSettings) -> Corpus:
    corpus = read_kind(settings.kind, Path(settings.root).expanduser(), settings.own)
    return in_folds(corpus, settings)


def read_kind(kind: str, root: Path, values: Mapping[str, Any]) -> Corpus:
    """`values` are the reader's own settings."""
    found = READERS.find(kind)
    reader = found(READERS.settings_for(found, kind, values))
    if not root.exists():
        raise UserError(f"The corpus {root} does not exist. Check the path.")
    corpus: Corpus = _read_own(reader, kind, root) if is_plugin(kind) else reader.read(root)
    require_within_limits(root, corpus.utterances)
    if is_plugin(kind):
        corpus = with_every_split(corpus)
    if (marker := corpus.folder / MADE_UP).is_file():
        return replace(corpus, made_up=True, files=[*corpus.files, marker])
    return corpus


def _read_own(reader: Any, kind: str, root: Path) -> Corpus:
    """The root is absolute, so that `root / name` and `name` are the same clip."""
    corpus = checked(reader.read(root.absolute()), kind)
    folder = corpus.folder
    if not root.is_absolute() and folder.is_relative_to(Path.cwd()):
        folder = folder.relative_to(Path.cwd())
    texts = (value for value in reader.settings.model_dump(mode="json").values() if value)
    paths = (Path(text).expanduser() for text in texts if isinstance(text, str))
    # Not Path.exists, which raises on a string that cannot be a name
    named = [path for path in paths if os.path.exists(path)]  # noqa: PTH110
    named = [path for path in named if not Path.cwd().is_relative_to(path.resolve())]
    code = READERS.source(kind).own_files().values()
    return replace(corpus, folder=folder, files=[*map(Path, corpus.files), *named, *code])
