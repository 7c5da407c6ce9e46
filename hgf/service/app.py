"""The service, put together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Template

from hgf.compute.versions import versions
from hgf.errors import UserError
from hgf.inference.predictor import Predictor
from hgf.origin_guard import SameOrigin
from hgf.reporting.pages import script_hash
from hgf.service import api, limits, live
from hgf.service.guards import Admission, Token
from hgf.service.jobs import Jobs
from hgf.service.messages import first_fault
from hgf.service.work import Fault, SharedModel, Workers

SWEEP_SECONDS = 1


def make_app(model: Predictor, whisper: str, token: str | None = None) -> FastAPI:
    """With a `token` it answers under any host name, and without one only under loopback's."""
    model.require_extractors()
    service = api.Service(SharedModel(model), whisper, Workers(), Jobs())
    # FastAPI's own documentation pages load their scripts from other sites.
    version = versions("hgf")["hgf"]
    app = FastAPI(title="hgf", version=version, docs_url=None, redoc_url=None, lifespan=_lifespan)
    app.state.service = service
    app.include_router(api.router)
    app.include_router(live.router)
    page, policy = _page(service.model)
    app.get("/", include_in_schema=False)(
        lambda: HTMLResponse(page, headers={"Content-Security-Policy": policy})
    )
    for kind in (UserError, RequestValidationError, Fault):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Admission, lambda: service.jobs.unfinished)
    if token:
        app.add_middleware(Token, token)
    app.add_middleware(SameOrigin, any_host=bool(token))
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    service: api.Service = app.state.service

    async def sweep() -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            service.jobs.sweep()

    sweeping = asyncio.create_task(sweep())
    yield
    sweeping.cancel()
    service.jobs.sweep(everything=True)
    service.workers.close()


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    detail = (
        first_fault(error.errors()) if isinstance(error, RequestValidationError) else str(error)
    )
    return JSONResponse({"detail": detail}, 500 if isinstance(error, Fault) else 422)


def _page(model: Predictor) -> tuple[str, str]:
    """The page, and a policy that lets it run its own script and reach only this server."""
    template, script = (
        Path(__file__).with_name(n).read_text("utf-8") for n in ("page.html.jinja", "page.js")
    )
    page = Template(template, autoescape=True).render(
        model=model, script=script, most=limits.UPLOAD_BYTES
    )
    digest = script_hash(script)
    return page, (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "connect-src 'self'; frame-src 'self'; img-src data:; frame-ancestors 'none'"
    )
