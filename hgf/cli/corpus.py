"""`hgf audit` and `hgf export`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from hgf.corpora.corpus import Corpus

KINDS = "table, meld, iemocap, features, dailydialog, goemotions, mix, or a .py file."
Kind = Annotated[str, typer.Argument(help=KINDS)]
Root = Annotated[Path, typer.Argument(help="The corpus's folder, table or pickle.")]
Labels = Annotated[
    str | None, typer.Option(help="MELD: emotion or sentiment. IEMOCAP: six, six-strict or four.")
]
TestSession = Annotated[int, typer.Option(min=1, max=5, help="IEMOCAP's test session.")]


def audit(
    kind: Kind,
    root: Root,
    labels: Labels = None,
    test_session: TestSession = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print every finding, as JSON.")] = False,
) -> None:
    """Say what a corpus holds and what is wrong with it."""
    from hgf.cli.audit_view import print_audit
    from hgf.corpora.audit import audit_corpus

    result = audit_corpus(_read(kind, root, labels=labels, test_session=test_session))
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        print_audit(result)


def export(kind: Kind, root: Root, labels: Labels = None, test_session: TestSession = 5) -> None:
    """Print a corpus as hgf's own table."""
    from hgf.corpora.export import export_table

    corpus = _read(kind, root, labels=labels, test_session=test_session)
    sys.stdout.buffer.write(export_table(corpus).encode())


def _read(kind: str, root: Path, **own: Any) -> "Corpus":
    from hgf.corpora.readers import read_corpus
    from hgf.corpora.settings import CorpusSettings

    return read_corpus(CorpusSettings(kind=kind, root=str(root), **own))
