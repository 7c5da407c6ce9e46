"""`hgf init`, `hgf dvc`, `hgf new` and `hgf upgrade`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from hgf import commands
from hgf.cli.corpus import KINDS, Column, Encoding, corpus_values
from hgf.errors import UserError


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    corpus: Annotated[str | None, typer.Option(metavar="KIND", help=KINDS)] = None,
    root: Annotated[Path | None, typer.Option(help="The corpus's folder or table.")] = None,
    preset: Annotated[str | None, typer.Option(help="paper or best.")] = None,
    start: Annotated[
        Path | None, typer.Option("--from", metavar="MODEL", help="Adapt 'ready', or a bundle.")
    ] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a parameter.")
    ] = None,
    columns: Column = None,
    encoding: Encoding = None,
    trust_code: Annotated[
        bool, typer.Option("--trust-code", help="Take over the code that --from's bundle carries.")
    ] = False,
) -> None:
    """Make a workspace that is ready for `dvc repro`: the demo, unless a corpus is named."""
    from hgf.workspace.create import create_workspace
    from hgf.workspace.parameters import parse_assignments

    if (corpus is None) != (root is None):
        raise UserError("--corpus and --root go together. Give both, or neither for the demo.")
    named = {"kind": corpus, "root": root} if corpus else {}
    named |= corpus_values(None, None, columns, encoding)
    chosen = {f"corpus.{key}": value for key, value in named.items()}
    chosen |= parse_assignments(assignments or [])
    params = create_workspace(folder, preset, chosen, start, trust_code)
    print(f"Workspace ready, with {', '.join(params['corpus']['modalities'])}. Next:")
    for line in commands.in_folder(folder, commands.dvc("repro")):
        print(f"  {line}")


def dvc(context: typer.Context) -> None:
    """Run DVC in hgf's own environment, which pipx and uv keep off PATH: `hgf dvc repro`."""
    from dvc.cli import main

    os.environ["PATH"] = commands.path_with_our_programs()
    raise typer.Exit(main(context.args))


def new(
    kind: Annotated[str, typer.Argument(help="model, corpus, audio, text or visual.")],
    name: Annotated[str, typer.Argument(help="The file is plugins/NAME.py.")],
) -> None:
    """Write a short, working model, corpus reader or extractor, for you to change."""
    from hgf.workspace.new import write_component

    path, key = write_component(kind, name)
    section, setting = key.split(".")
    print(f"Wrote {path.as_posix()}. This parameter selects it:\n  {key}={path.as_posix()}")
    print(f"In params.yaml, that is '{setting}: {path.as_posix()}' under '{section}:'.")


def upgrade(folder: Annotated[Path, typer.Argument(metavar="DIR")] = Path()) -> None:
    """Fit a workspace to the installed hgf, after an upgrade or a move. Its settings stay."""
    from hgf.workspace.upgrade import upgrade_workspace

    for kept in upgrade_workspace(folder):
        print(f"Replaced {kept.with_suffix('')}; the old one is {kept.name}.")
    print(f"The workspace fits this hgf. `{commands.dvc('repro')}` reruns what is stale.")
