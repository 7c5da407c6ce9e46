import pytest
from playwright.sync_api import expect

from tests.recordings import CASES

DROP = """([name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def page(browser, client):
    page, asked = browser.new_page(), []
    page.on("request", lambda request: asked.append(request.url.removeprefix("blob:")))
    page.goto(str(client.base_url))
    yield page
    page.close()
    assert all(url.startswith((str(client.base_url), "data:")) for url in asked)


def test_a_dropped_recording_reaches_its_timeline_and_a_bad_one_says_why(page, shared_cache):
    page.evaluate(DROP, ["<b>notes.mp4", [0] * 900])
    expect(page.get_by_role("alert")).to_contain_text("notes.mp4 cannot be read", timeout=120_000)

    page.evaluate(DROP, ["talk.opus", list((CASES / "talk.opus").read_bytes())])
    timeline = page.frame_locator("iframe")
    expect(timeline.locator("body")).to_contain_text("Speaker 1", timeout=300_000)
    expect(page.get_by_role("alert")).to_be_hidden()
    player = timeline.locator("audio, video")
    assert player.evaluate("p => p.play().then(() => p.duration)") > 4
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").press("Enter")
    assert download.value.path().read_text().startswith("start,end,speaker,text,emotion")
