"""The service, put together."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse

from hgf import __version__
from hgf.conversation.options import ReadOptions
from hgf.conversation.recording import TEXT_SUFFIXES
from hgf.errors import UserError
from hgf.inference.predictor import Predictor
from hgf.origin_guard import SameOrigin
from hgf.page.assembly import assemble
from hgf.service import api, editing, limits, live
from hgf.service.folder import Folder
from hgf.service.guards import Admission, Token
from hgf.service.jobs import Jobs
from hgf.service.messages import first_fault
from hgf.service.state import Service
from hgf.service.work import Fault, SharedModel, Workers

HERE = Path(__file__).parent
SWEEP_SECONDS = 1
NOT_IN_A_FRAME = {"Content-Security-Policy": "frame-ancestors 'none'"}


def make_app(
    model: Predictor, whisper: str, token: str | None = None, folder: Path | None = None
) -> FastAPI:
    """The page and the API.

    Args:
        model: It labels every request.
        whisper: The speech recogniser's hub name or folder.
        token: With one, the app answers under any host name, and without only under loopback's.
        folder: Its recordings are labelled, and edits saved there. With none, nothing is stored.
    """
    model.require_extractors()
    service = Service(SharedModel(model), whisper, Workers(), Jobs())
    if folder:
        options = ReadOptions(whisper=whisper)
        service.folder = Folder(folder, service.model, options, service.workers)
    # FastAPI's own documentation pages load their scripts from other sites.
    app = FastAPI(
        title="hgf", version=__version__, docs_url=None, redoc_url=None, lifespan=_lifespan
    )
    app.state.service = service
    for routes in (api, editing, live):
        app.include_router(routes.router)
    page = _page(service)
    app.get("/", include_in_schema=False)(lambda: HTMLResponse(page, headers=NOT_IN_A_FRAME))
    for kind in (UserError, RequestValidationError, Fault):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Admission, lambda: service.jobs.unfinished)
    if token:
        app.add_middleware(Token, token)
    app.add_middleware(SameOrigin, any_host=bool(token))
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service

    async def sweep() -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            service.jobs.sweep()

    sweeping = asyncio.create_task(sweep())
    try:
        if service.folder:
            await service.folder.refresh()
        yield
    finally:
        sweeping.cancel()
        if service.folder:
            service.folder.stop_all()
        service.workers.close()


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    detail = str(error)
    if isinstance(error, RequestValidationError):
        detail = first_fault(error.errors())
    if folder := request.app.state.service.folder:
        detail = detail.replace(f"{folder.root}{os.sep}", "")
    return JSONResponse({"detail": detail}, 500 if isinstance(error, Fault) else 422)


def _page(service: Service) -> str:
    settings = {
        "hasFolder": bool(service.folder),
        "transcriptSuffixes": TEXT_SUFFIXES,
        "mostBytes": limits.UPLOAD_BYTES,
    }
    return assemble(
        HERE / "app.html.jinja",
        HERE / "script/app.js",
        [HERE / "app.css"],
        settings=settings,
        model=service.model,
        folder=service.folder and service.folder.root.name,
    )
