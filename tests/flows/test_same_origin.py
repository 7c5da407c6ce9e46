import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from hgf.origin_guard import SameOrigin


async def answer(request):
    return PlainTextResponse("secret")


async def talk(socket):
    await socket.accept()
    await socket.send_text("secret")
    await socket.close()


@pytest.mark.parametrize(
    ("headers", "admitted"),
    [
        ({}, True),
        ({"origin": "http://127.0.0.1:4200", "sec-fetch-site": "same-origin"}, True),
        ({"host": "localhost:9000", "origin": "http://localhost:9000"}, True),
        ({"host": "[::1]:4200"}, True),
        ({"origin": "https://page.invalid"}, False),
        ({"origin": "http://127.0.0.1:8000"}, False),
        ({"origin": "null"}, False),
        ({"host": "page.invalid:4200", "origin": "http://page.invalid:4200"}, False),
        ({"host": "localhost.page.invalid:4200"}, False),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe"}, False),
    ],
)
def test_only_programs_and_the_servers_own_page_are_admitted(headers, admitted):
    routes = [Route("/", answer, methods=["GET", "POST"]), WebSocketRoute("/", talk)]
    client = TestClient(SameOrigin(Starlette(routes=routes)), "http://127.0.0.1:4200")
    for method in ("GET", "POST"):
        assert (client.request(method, "/", headers=headers).text == "secret") == admitted
    try:
        with client.websocket_connect("ws://127.0.0.1:4200/", headers=dict(headers)) as socket:
            heard = socket.receive_text()
    except WebSocketDisconnect:
        heard = ""
    assert (heard == "secret") == admitted
