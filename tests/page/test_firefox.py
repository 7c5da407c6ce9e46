"""Saving and opening again, in a second browser.

Playwright needs a Firefox of its own making, so this speaks WebDriver BiDi to an ordinary one.
"""

import json
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial

import pytest
from websockets.sync.client import connect

from hgf.page.render import render_page
from hgf.results.reading import read_result
from tests.page.editing import WORDS, holds_three_edits
from tests.results.made_up import result_of
from tests.workspaces import wait_until

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
ENTER = "\ue007"


class Firefox:
    """Keys and scripts go to the tab that was opened last."""

    def __init__(self, socket):
        self.socket = socket
        self.context = None
        self.send("session.new", capabilities={})

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self.socket.recv(timeout=120))
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, path):
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send(
            "browsingContext.navigate", context=self.context, url=path.as_uri(), wait="complete"
        )

    def run(self, expression):
        target = {"context": self.context}
        ran = self.send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        return ran["result"].get("value")

    def type(self, keys):
        presses = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": presses}
        self.send("input.performActions", context=self.context, actions=[keyboard])

    def shows_three_edits(self):
        shown = self.run("document.getElementById('turns').textContent")
        return all(edit in shown for edit in ("✓ anger", "Łukasz", WORDS))


def content_of(path):
    return path.exists() and path.read_bytes()


@contextmanager
def fresh_firefox(profile, downloads):
    profile.mkdir()
    preferences = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--remote-debugging-port=0", "--profile", profile]
    server = profile / "WebDriverBiDiServer.json"
    with subprocess.Popen(command) as process:
        try:
            port = json.loads(wait_until(lambda: content_of(server), 120))["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=120) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not on PATH")
def test_edits_outlast_a_second_tab_each_download_and_a_fresh_profile(tmp_path):
    path = tmp_path / "ferry.html"
    path.write_text(render_page(result_of([{}] * 4)), "utf-8")
    downloads = tmp_path / "downloads"
    downloads.mkdir()
    with fresh_firefox(tmp_path / "first", downloads) as firefox:
        firefox.open(path)
        firefox.type(f"1jsŁukasz{ENTER}je")
        firefox.run("document.getElementById('turn-words').select()")
        firefox.type(WORDS + ENTER)
        firefox.open(path)
        wait_until(firefox.shows_three_edits, 60)
        for button, name in (("#save", "ferry.html"), ("#menu button", "ferry.csv")):
            firefox.run(f"document.querySelector('{button}').click()")
            saved = downloads / name
            wait_until(partial(content_of, saved), 60)
            assert holds_three_edits(read_result(saved))
    with fresh_firefox(tmp_path / "second", downloads) as firefox:
        firefox.open(downloads / "ferry.html")
        assert firefox.shows_three_edits()
