"""`hgf serve`: a Prefect server on loopback, and the workspace's deployments."""

import importlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from hgf.commands import program
from hgf.compute.progress import note
from hgf.errors import UserError
from hgf.orchestration.proxy import bypass_proxy_for
from hgf.origin_guard import LOOPBACK

START_SECONDS = 180


def serve_workspace() -> None:
    """Serve until interrupted. A server that this started stops with it."""
    if not (Path("flows/deployments.py").is_file() and Path("prefect.toml").is_file()):
        raise UserError(f"{Path.cwd()} is not a workspace. Go to one, or make one: hgf init DIR.")
    os.environ["DO_NOT_TRACK"] = "1"  # Even if the server that answers has usage reports on
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    import prefect
    from prefect.settings import get_current_settings

    sys.path.insert(0, str(Path.cwd()))
    url = get_current_settings().api.url
    if not url:
        raise UserError("prefect.toml has no server address. Set `url` under [api].")
    with suppress(KeyboardInterrupt), _server(url):
        deployments = importlib.import_module("flows.deployments").DEPLOYMENTS
        for deployment in deployments:
            _require_not_served_elsewhere(deployment.full_name, url)
            deployment.tags = [*deployment.tags, _workspace_tag()]
            command = f"{program('prefect')} deployment run {deployment.full_name} --watch"
            note(f"Serving. In this folder: {command}")
        note(f"Runs are shown at {url.removesuffix('/api')}")
        # One at a time, since a stage that is already running cannot be run again.
        prefect.serve(*deployments, limit=1, print_starting_message=False)


@contextmanager
def _server(url: str) -> Iterator[None]:
    """Use the server that answers at `url`, or else run one for as long as the block does."""
    bypass_proxy_for(url)

    if _answers():
        if _is_open_to_web_pages():
            note(
                f"The server at {url} was not started by hgf, and any web page that you visit can "
                "start runs on it. Stop it and let `hgf serve` start one, or give it a password."
            )
        yield
        return
    address = urlsplit(url)
    if address.hostname not in LOOPBACK:
        raise UserError(f"No Prefect server answers at {url}, and hgf starts one only on loopback.")
    log = Path(".prefect/server.log")
    log.parent.mkdir(exist_ok=True)
    note(f"Starting a Prefect server at {url}")
    port = str(address.port or 80)
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "hgf.orchestration.server", str(address.hostname), port],
            # Its page then calls the address that it was opened at, whichever that is.
            env=os.environ | {"PREFECT_SERVER_UI_API_URL": "/api"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # Ctrl-C must reach the runner first: it reports to the server as it stops.
            **_deaf_to_ctrl_c(),
        )
    if sys.platform != "win32":  # There, closing the terminal ends the server too.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers():
            if server.poll() is not None or time.monotonic() > deadline:
                raise UserError(f"The Prefect server did not start at {url}. See {log}.")
            time.sleep(1)
        yield
    finally:
        server.terminate()
        server.wait()


def _deaf_to_ctrl_c() -> dict[str, Any]:
    """The options of `Popen` for a process that the terminal's Ctrl-C does not reach."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def _answers() -> bool:
    from prefect import get_client

    return get_client(sync_client=True).api_healthcheck() is None


def _is_open_to_web_pages() -> bool:
    """Whether the server has no password, and lets a page from another site read its answers."""
    import httpx
    from prefect.settings import get_current_settings

    api = get_current_settings().api
    origin = "http://page.invalid"
    if api.auth_string or api.key:
        return False
    with suppress(httpx.HTTPError):
        answer = httpx.get(f"{api.url}/health", headers={"Origin": origin})
        return answer.headers.get("access-control-allow-origin") in ("*", origin)
    return False


def _workspace_tag() -> str:
    return f"workspace:{Path.cwd()}"


def _require_not_served_elsewhere(name: str, url: str) -> None:
    """Two workspaces under one deployment's name would take each other's runs."""
    from prefect import get_client
    from prefect.exceptions import ObjectNotFound

    with suppress(ObjectNotFound), get_client(sync_client=True) as client:
        existing = client.read_deployment_by_name(name)
        if (
            existing.status == "READY"
            and not existing.paused
            and _workspace_tag() not in existing.tags
        ):
            raise UserError(
                f"Another workspace serves {name} at {url}. "
                "Stop it, or give this one another port in prefect.toml."
            )
