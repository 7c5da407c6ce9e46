"""`hgf app`."""

import os
import re
import secrets
import signal
import socket
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from hgf.cli.options import Model, TrustCode
from hgf.conversation.defaults import WHISPER
from hgf.errors import UserError

SHORTEST_TOKEN = 16
SHUTDOWN_SECONDS = 1  # How long Ctrl-C waits for the requests that are under way


def serve_app(
    folder: Annotated[
        Path | None,
        typer.Argument(help="Its recordings are labelled, and your edits are saved there."),
    ] = None,
    model: Model = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="Any but loopback needs a token.")] = "127.0.0.1",
    whisper: Annotated[str, typer.Option(help="Transcribes a bare recording.")] = WHISPER,
    trust_code: TrustCode = False,
) -> None:
    """Serve a page and an HTTP API on this machine, with the model loaded once."""
    import uvicorn

    from hgf.inference.predictor import load
    from hgf.origin_guard import LOOPBACK
    from hgf.service import limits
    from hgf.service.app import make_app

    if folder and not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Name one, or none to drop files on the page.")
    token = os.environ.get("HGF_TOKEN") or (None if host in LOOPBACK else secrets.token_urlsafe())
    if token and not re.fullmatch(rf"[A-Za-z0-9_-]{{{SHORTEST_TOKEN},}}", token):
        raise UserError(f"HGF_TOKEN must be {SHORTEST_TOKEN} or more letters, digits, - or _.")
    with listen(host, port) as listening:
        loaded = load(model, trust_code)
        service = make_app(loaded, whisper, token, folder)
        loaded.warm_up()
        name = f"[{host}]" if ":" in host else host
        address = f"http://{name}:{listening.getsockname()[1]}/"
        secret = "?token=$HGF_TOKEN" if os.environ.get("HGF_TOKEN") else f"?token={token}"
        print(f"Open {address}{secret if token else ''}  (Ctrl-C stops it)", flush=True)
        # No access log: an address may hold the token, or a job's id.
        settings = uvicorn.Config(
            service,
            log_level="warning",
            access_log=False,
            ws_max_size=limits.MESSAGE_BYTES,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        server = uvicorn.Server(settings)
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            # Closing the terminal must delete the uploads too.
            signal.signal(signal.SIGHUP, lambda *_: setattr(server, "should_exit", True))
        with suppress(KeyboardInterrupt):
            server.run([listening])


def listen(host: str, port: int) -> socket.socket:
    """Take the port, before any time goes into loading the model."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port."
        ) from error
    # Connections inherit it. Without it, each answer's body waits 40 ms behind its headers.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listening
