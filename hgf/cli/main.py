"""The `hgf` command."""

from typing import Annotated

import typer

from hgf import __version__
from hgf.cli.app import serve_app
from hgf.cli.corpus import audit, export
from hgf.cli.doctor import doctor
from hgf.cli.evaluate import evaluate
from hgf.cli.faces import faces
from hgf.cli.findings import agree, sample, summary
from hgf.cli.predict import predict
from hgf.cli.study import study
from hgf.cli.workspace import dvc, init, new, upgrade
from hgf.compute.runtime import own_process
from hgf.errors import plain_errors

app = typer.Typer(
    help="Emotion recognition in conversation, from raw video, audio and transcripts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(faces, name="faces")
FOR_RECORDINGS = (predict, summary, sample, agree)
FOR_RESEARCH = (evaluate, audit, export, init, new, study, upgrade, doctor)
for command in (*FOR_RECORDINGS, *FOR_RESEARCH):
    app.command()(command)
app.command("app")(serve_app)
# Every argument is DVC's, --help too.
PASS_ALL = {
    "allow_extra_args": True,
    "ignore_unknown_options": True,
    "allow_interspersed_args": False,
}
app.command(add_help_option=False, context_settings=PASS_ALL)(dvc)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"hgf {__version__}")
        raise typer.Exit


@app.callback()
def common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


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
    own_process()
    with plain_errors():
        app()
