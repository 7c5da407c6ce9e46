"""`hgf app FOLDER`."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from hgf.results.reading import read_result
from hgf.service.app import make_app
from hgf.writing.file_formats import Format
from hgf.writing.saving import save_result
from tests.inference.conversations import BUNDLE, MEDIA, TURNS, write_transcript
from tests.page.editing import (
    expect_three_edits,
    give_label,
    holds_three_edits,
    make_three_edits,
    turn,
)
from tests.recordings import tone, write_wav
from tests.results.made_up import result_of
from tests.service.conftest import serving
from tests.workspaces import free_port, wait_until


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "calls"
    folder.mkdir()
    return folder


@pytest.fixture
def app(model, folder):
    return make_app(model, "openai/whisper-tiny", folder=folder)


@contextmanager
def app_process(folder, port, scratch):
    command = ["-c", "from hgf.cli.main import main; main()", "app", folder, "--model", BUNDLE]
    with subprocess.Popen(
        [sys.executable, *command, "--port", str(port)],
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(scratch)},
    ) as process:
        try:
            assert process.stdout.readline().startswith(b"Open ")
            yield process
        finally:
            process.kill()


def items_of(client):
    return {item["name"]: item for item in client.get("/api/folder").json()["items"]}


def states_of(client):
    return {name: item["state"] for name, item in items_of(client).items()}


def test_edits_outlast_killing_the_app_and_a_closed_terminal_leaves_no_upload(
    tab, profile, folder, tmp_path
):
    write_wav(folder / "ferry.wav", tone(15))
    write_transcript(folder / "ferry.srt")
    port = free_port()
    address = f"http://127.0.0.1:{port}/"
    with app_process(folder, port, tmp_path):
        tab.goto(address)
        tab.get_by_role("link", name="ferry").click(timeout=60_000)
        make_three_edits(tab)
        expect(tab.locator("#status")).to_have_text("Saved in the folder")
    assert holds_three_edits(read_result(folder / "results/ferry.csv"))

    give_label(tab, 4, "joy")  # While the app is dead
    expect(tab.locator("#status")).to_have_text("Not saved")
    with app_process(folder, port, tmp_path) as process:
        expect(tab.locator("#status")).to_have_text("Saved in the folder")
        fresh = profile().new_page()
        fresh.goto(tab.url)
        expect_three_edits(fresh)
        expect(turn(fresh, 4)).to_contain_text("✓ joy")
        fresh.locator("#notice-stale").get_by_role("button", name="Label again").click()
        expect(fresh.locator("#notice-stale")).to_have_count(0)
        expect(fresh.locator("#status")).to_have_text("Saved in the folder")
        saved = read_result(folder / "results/ferry.csv")
        assert all(a.votes["audio"] and "edited_since" not in a.flags for a in saved.answers)

        long = "".join(f"Ann: This is turn number {n} of many.\n" for n in range(5000))
        files = {"transcript": ("long.txt", long.encode())}
        httpx.post(f"{address}api/jobs", files=files, trust_env=False).raise_for_status()
        assert list(tmp_path.glob("hgf-upload-*"))
        process.send_signal(signal.SIGHUP)
        process.wait(60)
    assert not list(tmp_path.glob("hgf-upload-*"))


def test_the_folder_is_worked_through_past_a_bad_file_and_a_stopped_one(app, folder, endless):
    (folder / "empty.wav").touch()
    (folder / "long.txt").write_text("Ann: A secret word.")
    write_transcript(folder / "talk.srt")
    with serving(app) as client:
        wait_until(lambda: endless)
        assert states_of(client) == {"empty": "failed", "long": "running", "talk": "waiting"}
        assert items_of(client)["empty"]["error"].startswith("empty.wav is empty")
        client.delete(f"/api/folder/work/{items_of(client)['long']['id']}")
        wait_until(lambda: states_of(client)["talk"] == "done")
        assert states_of(client)["long"] == "stopped" and not endless

        (folder / "long.txt").write_text("Ann: Short now.")
        (folder / "new.txt").write_text("Ann: A new one.")
        client.post("/api/folder/refresh")
        client.post("/api/folder/work")
        wait_until(lambda: list(states_of(client).values()).count("done") == 3)
    assert {path.stem for path in folder.glob("results/*.csv")} == {"long", "new", "talk"}


def test_a_mended_transcript_is_read_again_and_a_broken_one_loses_nothing(app, folder, tab):
    write_transcript(folder / "talk.srt", TURNS[1:])
    with serving(app) as client:
        tab.goto(str(client.base_url))
        tab.get_by_role("link", name="talk").click()
        make_three_edits(tab)
        tab.get_by_label("Back to the list").click()
        (folder / "talk.srt").write_text("")
        tab.get_by_role("button", name="Read again").click()
        expect(tab.locator("#items .done")).to_contain_text("talk.srt is empty")

        write_transcript(folder / "talk.srt", TURNS)
        tab.get_by_role("button", name="Read again").click()
        expect(tab.locator("#items .done")).not_to_contain_text("is empty")
        tab.get_by_role("link", name="talk").click()
        expect_three_edits(tab, first=1)


def test_nothing_outside_the_folder_is_reached_and_other_columns_are_kept(app, folder, tmp_path):
    outside = shutil.copy(MEDIA, tmp_path / "private.mp4")
    save_result(result_of([{}]), Format.csv, tmp_path / "private.csv")
    for name in ("private.mp4", "private.csv"):
        (folder / f"link to {name}").symlink_to(tmp_path / name)
    (folder / "notes.pem").write_text("Not a recording")
    shutil.copy(MEDIA, folder / "ferry.mp4")
    write_transcript(folder / "ferry.srt")
    names = ["../private.mp4", "link to private.mp4", str(outside), "notes.pem", "ferry.mp4"]
    rows = [{"columns": {"media": name, "group": "a"}} for name in names]
    result = result_of(rows)
    (folder / "mixed.csv").write_text(result.rows().to_csv(index=False))

    with serving(app) as client:
        items = items_of(client)
        assert set(items) == {"ferry", "mixed.csv"}
        place = f"/api/results/{items['mixed.csv']['id']}"
        played = [client.get(f"{place}/recordings/{n}").status_code for n in range(-1, 6)]
        assert played == [404, 404, 404, 404, 404, 200, 404]
        job = f"/api/jobs/{client.post(f'{place}/label').json()['id']}"
        wait_until(lambda: client.get(job).json()["state"] == "done")
        assert not any(row["vote_audio"] for row in client.get(f"{job}/result").json())

        opened = client.get(place).json()
        opened["rows"][0] |= {"label": "joy", "checked": "yes"}
        client.put(place, json=opened).raise_for_status()
        first = read_result(folder / "mixed.csv").conversation.turns[0]
        assert (first.label, first.columns["group"]) == ("joy", "a")

        (folder / "mixed.csv").unlink()
        (folder / "mixed.csv").symlink_to(tmp_path / "private.csv")
        assert client.get(place).status_code == client.put(place, json=opened).status_code == 404
