"""The `hgf` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from hgf.cli.corpus import KINDS, audit, export
from hgf.cli.faces import faces
from hgf.cli.predict import predict
from hgf.cli.study import study
from hgf.errors import UserError, plain_errors

app = typer.Typer(
    help="Emotion recognition in conversation, from raw video, audio and transcripts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(faces, name="faces")
app.command()(predict)
app.command()(audit)
app.command()(export)
app.command()(study)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    corpus: Annotated[str | None, typer.Option(metavar="KIND", help=KINDS)] = None,
    root: Annotated[Path | None, typer.Option(help="The corpus's folder or table.")] = None,
    preset: Annotated[str | None, typer.Option(help="paper or best.")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a parameter.")
    ] = None,
) -> None:
    """Make a workspace that is ready for `dvc repro`: the demo, unless a corpus is named."""
    from hgf.workspace.create import create_workspace
    from hgf.workspace.parameters import parse_assignments

    if (corpus is None) != (root is None):
        raise UserError("--corpus and --root go together. Give both, or neither for the demo.")
    named = {"corpus.kind": corpus, "corpus.root": root} if corpus else {}
    params = create_workspace(folder, preset, named | parse_assignments(assignments or []))
    print(f"Workspace ready, with {', '.join(params['corpus']['modalities'])}. Next:")
    print(f"  cd {shlex.quote(str(folder))} && dvc repro")


@app.command()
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


@app.command()
def upgrade(folder: Annotated[Path, typer.Argument(metavar="DIR")] = Path()) -> None:
    """Fit a workspace to the installed hgf, after an upgrade or a move. Its parameters stay."""
    from hgf.workspace.upgrade import upgrade_workspace

    for kept in upgrade_workspace(folder):
        print(f"Replaced {kept.with_suffix('')}; the old one is {kept.name}.")
    print("The workspace fits this hgf. `dvc repro` reruns what is stale.")


@app.command()
def serve() -> None:
    """Serve this workspace's Prefect deployments, starting a server if none answers."""
    from hgf.orchestration.serving import serve_workspace

    serve_workspace()


@app.command()
def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete it. Outputs stay.")] = False,
) -> None:
    """Show the size of the cache of clips, frozen layers and checkpoints."""
    from hgf.cli.cache import clear_cache, print_cache

    if clear:
        clear_cache()
    print_cache()


def main() -> None:
    with plain_errors():
        app()
