"""`hgf evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from hgf.cli.corpus import (
    Column,
    Encoding,
    Kind,
    Labels,
    Root,
    TestSession,
    corpus_settings,
    corpus_values,
)
from hgf.cli.options import Model, TrustCode
from hgf.errors import UserError


def evaluate(
    kind: Kind,
    root: Root,
    model: Model = None,
    split: Annotated[
        str | None, typer.Option(help="test is the default. train, dev and all keep training rows.")
    ] = None,
    maps: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="THEIRS=OURS", help="Rename a corpus's label. THEIRS= leaves it out."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="FILE", help="The report, as .html.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    live: Annotated[
        bool, typer.Option("--live", help="Score each turn from its past alone.")
    ] = False,
    labels: Labels = None,
    test_session: TestSession = None,
    columns: Column = None,
    encoding: Encoding = None,
    trust_code: TrustCode = False,
) -> None:
    """Score a model on a labelled corpus, leaving out the rows that it learnt from."""
    if bad := next((pair for pair in maps or [] if "=" not in pair), None):
        raise UserError(f"--map {bad} has no '='. Write it like happy=joy.")
    if out and (out.suffix.lower() not in (".html", ".htm") or out.is_dir()):
        raise UserError(f"The report is a page, so {out} must be a file that ends in .html.")
    from hgf.corpora.prepare import source_of
    from hgf.corpora.reading import read_corpus
    from hgf.data.store import write_text
    from hgf.evaluation.headline import score_lines
    from hgf.files.text import printable
    from hgf.inference.predictor import load
    from hgf.inference.scoring import notes_of, score_corpus

    settings = corpus_settings(kind, root, corpus_values(labels, test_session, columns, encoding))
    corpus = read_corpus(settings)
    predictor = load(model, trust_code)
    source = source_of(corpus, settings)
    mapping = dict(pair.rsplit("=", 1) for pair in maps or [])
    result = score_corpus(predictor, corpus, split, mapping, live, source["name"])
    scores = result.metrics[result.details["split"]]
    if as_json:
        print(json.dumps(scores | {"notes": notes_of(result)}, indent=2))
    else:
        print(*score_lines(scores), *map(printable, notes_of(result)), sep="\n")
    if out:
        from hgf.reporting.report import render_report

        source["made_up"] = source.get("made_up") or predictor.index.data.made_up
        name = model.name if model else "The ready model"
        write_text(out, render_report({"evaluate": result.summary()}, source, name))
