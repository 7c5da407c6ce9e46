"""What a request must pass before its body is read."""

import asyncio
import secrets
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from hgf.service import limits

COOKIE = "hgf-token"


class Token:
    """Programs send it as a bearer token. A browser brings it once in the address."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._answer(scope)(scope, receive, send)

    def _answer(self, scope: Scope) -> ASGIApp:
        if scope["type"] == "lifespan":
            return self.app
        request = HTTPConnection(scope)
        if scope["type"] == "http" and self._is_ours(request.query_params.get("token")):
            (home := RedirectResponse("/", 303)).set_cookie(COOKIE, self.token, httponly=True)
            return home
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_ours(bearer) or self._is_ours(request.cookies.get(COOKIE)):
            return self.app
        if scope["type"] == "websocket":
            return WebSocketClose()
        return _refusal(
            401, "Send the token that `hgf app` printed.", {"WWW-Authenticate": "Bearer"}
        )

    def _is_ours(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), self.token.encode())


class Admission:
    """Holds each POST to the limits on the queue and on its size."""

    def __init__(self, app: ASGIApp, jobs_waiting: Callable[[], int]) -> None:
        self.app, self.jobs_waiting, self.admitted = app, jobs_waiting, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        is_form = headers.get("content-type", "").startswith("multipart/")
        is_upload = is_form and scope["path"] != "/api/predict"
        room = limits.UPLOAD_BYTES if is_upload else limits.MESSAGE_BYTES
        too_large, whole = f"The request is past the limit of {room >> 20:,} MiB.", False
        if int(headers.get("content-length", 0)) > room:
            return await _refusal(413, too_large)(scope, receive, send)
        if self.admitted + self.jobs_waiting() >= limits.QUEUE:
            full = f"{limits.QUEUE} requests are waiting already. Try again shortly."
            return await _refusal(429, full, {"Retry-After": "5"})(scope, receive, send)

        async def counted() -> Message:
            nonlocal room, whole
            try:
                async with asyncio.timeout(None if whole else limits.UPLOAD_STALLED):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "The request stopped arriving.") from None
            room, whole = room - len(message.get("body", b"")), not message.get("more_body")
            if room < 0:
                raise HTTPException(413, too_large)
            return message

        self.admitted += 1
        try:
            return await self.app(scope, counted, send)
        finally:
            self.admitted -= 1


def _refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)
