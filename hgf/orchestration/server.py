"""Prefect's server, shut to other web pages. Its own settings check no Host and no WebSocket."""

import sys

import uvicorn
from prefect.server.api.server import create_app

from hgf.origin_guard import SameOrigin

if __name__ == "__main__":
    host, port = sys.argv[1:]
    uvicorn.run(SameOrigin(create_app(final=True)), host=host, port=int(port), log_level="warning")
