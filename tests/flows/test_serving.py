"""`hgf serve` behind a proxy, and on Windows as far as that can be simulated."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from unittest.mock import Mock

from hgf.orchestration import proxy, serving


@contextmanager
def mock_server():
    """Gives its address on loopback, and the paths that it has been asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_health_checks_go_to_the_server_and_not_to_the_proxy(tmp_path):
    program = "import sys, hgf.orchestration.serving as s\nwith s._server(sys.argv[1]): pass"
    variables = {n: v for n, v in os.environ.items() if not n.lower().endswith("_proxy")}
    with mock_server() as (server, served), mock_server() as (address, proxied):
        variables["http_proxy"] = address
        variables["PREFECT_API_URL"] = f"{server}/api"
        variables["PREFECT_HOME"] = str(tmp_path)
        variables["DO_NOT_TRACK"] = "1"
        command = [sys.executable, "-c", program, f"{server}/api"]
        subprocess.run(command, env=variables, cwd=tmp_path, check=True)
    assert served == ["/api/health", "/api/health"]
    assert proxied == []


def test_the_users_proxy_stays_for_every_other_host(monkeypatch):
    variables = {}
    monkeypatch.setattr(proxy, "os", SimpleNamespace(environ=variables))
    monkeypatch.setattr(proxy, "getproxies", lambda: {"https": "http://p.invalid", "no": ".lab"})
    proxy.bypass_proxy_for("https://prefect.invalid/api")
    assert variables == {}
    proxy.bypass_proxy_for("http://localhost:4200/api")
    assert variables == {"no_proxy": ".lab,localhost", "https_proxy": "http://p.invalid"}


def test_on_windows_the_server_needs_no_sighup_and_no_session(monkeypatch, tmp_path):
    popen = Mock()
    windows = SimpleNamespace(Popen=popen, DEVNULL=None, CREATE_NEW_PROCESS_GROUP=512)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(signal, "SIGHUP", raising=False)
    monkeypatch.setattr(serving, "sys", SimpleNamespace(platform="win32", executable="python"))
    monkeypatch.setattr(serving, "subprocess", windows)
    monkeypatch.setattr(serving, "bypass_proxy_for", Mock())
    monkeypatch.setattr(serving, "_answers", lambda: popen.called)
    with serving._server("http://127.0.0.1:4200/api"):
        assert popen.call_args.kwargs["creationflags"] == 512
        assert "start_new_session" not in popen.call_args.kwargs
    popen.return_value.terminate.assert_called_once()
