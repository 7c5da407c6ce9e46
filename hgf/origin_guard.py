"""Keep the web pages in a user's browser away from a server on their own machine."""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = ("127.0.0.1", "localhost", "::1")
HOSTS = [f"[{name}]" if ":" in name else name for name in LOOPBACK]


class SameOrigin:
    """Admits programs, and the server's own pages. No page can forge the headers that it reads."""

    def __init__(self, app: ASGIApp, any_host: bool = False) -> None:
        self.app = app
        self.any_host = any_host  # Only for a server that asks for a token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app
        if scope["type"] == "websocket" and not _admitted(scope, self.any_host):
            answer = WebSocketClose()
        elif scope["type"] == "http" and not _admitted(scope, self.any_host):
            answer = PlainTextResponse("Only this server's own page may call it.", 403)
        await answer(scope, receive, send)


def _admitted(scope: Scope, any_host: bool) -> bool:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    # A site can point its own name at 127.0.0.1, and then be of the same origin.
    if not any_host and host not in HOSTS and host.rpartition(":")[0] not in HOSTS:
        return False
    if "origin" in headers:
        return headers["origin"] in (f"http://{host}", f"https://{host}")
    # Images, scripts and frames are fetched with no Origin. A link may lead here.
    followed = scope.get("method") == "GET" and headers.get("sec-fetch-dest") == "document"
    return followed or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
