"""The app with no folder, in a real browser."""

import pytest
from playwright.sync_api import expect

from hgf.results.reading import read_result
from tests.inference.conversations import MEDIA, write_transcript
from tests.page.editing import (
    download,
    edit_turn,
    expect_three_edits,
    give_label,
    holds_three_edits,
    make_three_edits,
    turn,
)
from tests.recordings import tone, write_wav
from tests.workspaces import wait_until

DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def home(tab, client):
    tab.goto(str(client.base_url))
    return tab


@pytest.fixture
def transcript(tmp_path):
    return write_transcript(tmp_path / "ferry.srt")


def start(tab, **files):
    for field, file in files.items():
        tab.locator(f"[name={field}]").set_input_files(file)
    tab.get_by_role("button", name="Find the emotions").click()


def named(name, content):
    return {"name": name, "mimeType": "", "buffer": content}


def test_edits_outlast_a_reload_a_second_tab_every_download_and_labelling_again(
    home, transcript, profile, tmp_path
):
    start(home, recording=MEDIA, transcript=transcript)
    make_three_edits(home)
    expect(home.locator("#status")).to_have_text("Kept until hgf stops")
    before = read_result(download(home, "Download JSON", tmp_path / "before"))
    home.locator("#notice-stale").get_by_role("button", name="Label again").click()
    expect(home.locator("#notice-stale")).to_have_count(0)
    home.reload()
    expect_three_edits(home)
    second = home.context.new_page()
    second.goto(home.url)
    expect_three_edits(second)

    for form in ("CSV", "JSON", "WebVTT", "ELAN", "TextGrid", "page"):
        path = download(home, f"Download {form}", tmp_path / "downloads")
        assert holds_three_edits(read_result(path)), form
    after = read_result(path)
    assert after.answers[2].probabilities != before.answers[2].probabilities
    assert all(answer.votes["audio"] for answer in after.answers)
    fresh = profile().new_page()
    fresh.goto(path.as_uri())
    expect_three_edits(fresh)


def test_edits_made_while_cut_off_are_merged_with_another_tabs(home, transcript, tmp_path):
    start(home, transcript=transcript)
    expect(turn(home, 0)).to_be_visible()
    second = home.context.new_page()
    second.goto(home.url)
    home.route("**/api/**", lambda route: route.abort())
    edit_turn(home, 1, speaker="Cy")
    expect(home.locator("#status")).to_have_text("Not saved")
    home.get_by_role("button", name="Download CSV").click()
    expect(home.get_by_role("alert")).to_contain_text("The download failed")
    with home.expect_download() as rescue:
        home.get_by_role("button", name="Save as CSV").click()
    assert ",Cy," in rescue.value.path().read_text("utf-8")

    give_label(second, 1, "joy")
    expect(second.locator("#status")).to_have_text("Kept until hgf stops")
    home.unroute("**/api/**")
    home.reload()
    for each in (home, second):
        expect(turn(each, 1)).to_contain_text("Cy")
        expect(turn(each, 1)).to_contain_text("✓ joy")


def test_a_job_outlasts_a_reload_a_failed_poll_and_a_bad_file_until_stopped(home, endless):
    start(home, transcript=named("long.txt", b"Ann: A secret word."))
    expect(home.locator("#items .running")).to_contain_text("long.txt")
    home.reload()
    with home.expect_event("requestfailed"):
        home.route("**/api/jobs/*", lambda route: route.abort(), times=1)
    start(home, recording=named("<b>notes.mp4", b""))
    expect(home.locator("#items .failed")).to_contain_text("<b>notes.mp4 is empty")
    wait_until(lambda: endless)
    home.get_by_role("button", name="Stop: long.txt").click()
    wait_until(lambda: not endless, 60)


def test_dropped_files_pair_up_and_nothing_carries_over_to_the_next(home, transcript, tmp_path):
    sound = write_wav(tmp_path / "call.wav", tone(15, rate=8000), rate=8000)
    home.evaluate(DROP, ["wrong.ttml", [1]])
    home.get_by_role("button", name="Remove the transcript").click()
    for path in (transcript, sound):
        home.evaluate(DROP, [path.name, list(path.read_bytes())])
    home.locator("[name=speakers]").select_option("none")
    start(home)
    expect(home.locator("#title")).to_have_text("call")
    expect(home.locator("video")).to_have_js_property("duration", 15)
    player = home.locator("video").element_handle()
    home.keyboard.press("Space")

    home.evaluate(DROP, ["next.txt", list(b"Ann: Something else.")])
    expect(home.locator("[name=speakers]")).to_be_visible()
    expect(home.locator("[name=speakers]")).to_have_value("")
    expect(home.locator("[name=recording]")).to_have_value("")
    assert player.evaluate("player => player.paused")
    start(home)
    expect(home.locator("#title")).to_have_text("next")
    home.get_by_role("button", name="More").click()
    home.get_by_role("button", name="Download WebVTT").click()
    expect(home.get_by_role("alert")).to_contain_text("needs one conversation with times")

    home.evaluate("history.go(-2)")
    expect(home.locator("#title")).to_have_text("call")
    table = download(home, "Download CSV", tmp_path)
    assert table.name == "call.csv" and "gorgeous view" in table.read_text("utf-8")


def test_a_dropped_folder_is_told_what_to_do(home, transcript):
    session = home.context.new_cdp_session(home)  # A script cannot make a folder to drop.
    data = {"items": [], "files": [str(transcript.parent)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 50, "y": 50, "data": data})
    expect(home.locator("#error")).to_contain_text("hgf app FOLDER")
