"""`hgf audit` and `hgf export`, and the options of every command that reads a corpus."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hgf.errors import UserError

if TYPE_CHECKING:
    from hgf.corpora.settings import CorpusSettings

KINDS = "table, meld, iemocap, features, dailydialog, goemotions, mix, or a .py file."
Kind = Annotated[str, typer.Argument(help=KINDS)]
Root = Annotated[Path, typer.Argument(help="The corpus's folder, table or pickle.")]
Labels = Annotated[
    str | None, typer.Option(help="MELD: emotion or sentiment. IEMOCAP: six, six-strict or four.")
]
TestSession = Annotated[
    int | None, typer.Option(min=1, max=5, help="IEMOCAP's test session; 5 if not given.")
]
Column = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="OURS=THEIRS[+THEIRS...]",
        help="Which of a table's columns is ours, such as text=Utterance. + joins several.",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The text's encoding, such as cp1250; else it is detected."),
]


def audit(
    kind: Kind,
    root: Root,
    labels: Labels = None,
    test_session: TestSession = None,
    columns: Column = None,
    encoding: Encoding = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every finding, as JSON.")] = False,
) -> None:
    """Say what a corpus holds and what is wrong with it."""
    from hgf.cli.audit_view import print_audit
    from hgf.corpora.audit import audit_corpus
    from hgf.corpora.reading import read_corpus

    values = corpus_values(labels, test_session, columns, encoding)
    result = audit_corpus(read_corpus(corpus_settings(kind, root, values)))
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        print_audit(result)


def export(
    kind: Kind,
    root: Root,
    labels: Labels = None,
    test_session: TestSession = None,
    columns: Column = None,
    encoding: Encoding = None,
) -> None:
    """Print a corpus as hgf's own table."""
    from hgf.corpora.export import export_table
    from hgf.corpora.reading import read_corpus

    values = corpus_values(labels, test_session, columns, encoding)
    corpus = read_corpus(corpus_settings(kind, root, values))
    sys.stdout.buffer.write(export_table(corpus).encode())


def corpus_values(
    labels: str | None,
    test_session: int | None,
    columns: Sequence[str] | None,
    encoding: str | None,
) -> dict[str, Any]:
    """The `corpus` section's keys, such as `labels`, for the options that were given."""
    named: dict[str, str] = {}
    for option in columns or ():
        ours, sign, theirs = (part.strip() for part in option.partition("="))
        if not sign:
            raise UserError(f"--column {option} has no '='. Write it like text=Utterance.")
        if ours in named:
            raise UserError(f"--column gives {ours} twice. Join columns like {ours}=one+other.")
        named[ours] = theirs
    given = {"labels": labels, "test_session": test_session, "columns": named, "encoding": encoding}
    return {key: value for key, value in given.items() if value}


def corpus_settings(kind: str, root: Path, values: dict[str, Any]) -> "CorpusSettings":
    from hgf.components.settings import read_section
    from hgf.corpora.settings import CorpusSettings

    section = {"kind": kind, "root": str(root)} | values
    return read_section({"corpus": section}, "corpus", CorpusSettings)
