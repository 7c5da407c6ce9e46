"""What a request must pass before its body is read."""

import asyncio
import re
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
        self.app = app
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._answer(scope)(scope, receive, send)

    def _answer(self, scope: Scope) -> ASGIApp:
        if scope["type"] == "lifespan":
            return self.app
        request = HTTPConnection(scope)
        in_address = request.query_params.get("token")
        if scope.get("method") == "GET" and scope["path"] == "/" and self._is_ours(in_address):
            home = RedirectResponse("/", 303)  # So that the token leaves the address bar
            home.set_cookie(COOKIE, self.token, httponly=True)
            return home
        bearer = re.sub("(?i)^bearer +", "", request.headers.get("authorization", ""))
        if any(map(self._is_ours, (bearer, in_address, request.cookies.get(COOKIE)))):
            return self.app
        if scope["type"] == "websocket":
            return WebSocketClose()
        return _refusal(
            401, "Send the token that `hgf app` printed.", {"WWW-Authenticate": "Bearer"}
        )

    def _is_ours(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), self.token.encode())


class Admission:
    """Holds each request that has a body to the limits on its size and on the queue."""

    def __init__(self, app: ASGIApp, jobs_waiting: Callable[[], int]) -> None:
        self.app = app
        self.jobs_waiting = jobs_waiting
        self.admitted = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") not in ("POST", "PUT"):
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        is_form = headers.get("content-type", "").startswith("multipart/")
        is_upload = is_form and scope["path"] != "/api/predict"
        room = limits.UPLOAD_BYTES if is_upload else limits.MESSAGE_BYTES
        is_save = scope["method"] == "PUT"  # A person's edits never wait for the queue.
        if is_save:
            room = limits.EDITED_BYTES
        too_large = f"The request is past the limit of {room >> 20:,} MiB."
        whole = False
        if int(headers.get("content-length", 0)) > room:
            return await _refusal(413, too_large)(scope, receive, send)
        if self.admitted + self.jobs_waiting() >= limits.QUEUE and not is_save:
            full = f"{limits.QUEUE} requests are waiting already. Try again shortly."
            return await _refusal(429, full, {"Retry-After": "5"})(scope, receive, send)

        async def counted() -> Message:
            nonlocal room, whole
            try:
                async with asyncio.timeout(None if whole else limits.UPLOAD_STALLED):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "The request stopped arriving.") from None
            room -= len(message.get("body", b""))
            whole = not message.get("more_body")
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
