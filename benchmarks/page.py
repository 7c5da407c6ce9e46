"""How long the page of a very long conversation keeps a person waiting, in Chromium.

The times are the processor's, summed over the tab's threads, so other programs do not add to them.
"""

import random
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.folders import WORDS
from hgf.conversation.conversation import Conversation
from hgf.data.turn import Turn
from hgf.page.render import render_page
from hgf.results.result import Answer, Result

TURNS = 10_000
LABELS = ["anger", "disgust", "fear", "joy", "neutral", "sadness", "surprise"]
# The overview and the summary are drawn in the frame after the list.
ALL_DRAWN = """async () => {
  for (let frame = 0; frame < 2; frame++) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  }
}"""


def open_seconds() -> dict[str, float]:
    """From opening the file until all of the page is drawn: the median of three new tabs."""
    times: list[float] = []
    for _ in range(3):
        with _new_tab() as (tab, path), _timing(tab, times):
            tab.goto(path.as_uri())
    return {"worst": max(times), "ratio": statistics.median(times)}


def edit_seconds() -> dict[str, float]:
    """From a key until every view shows the edit: the median of ten, for the slower kind."""
    labels: list[float] = []
    words: list[float] = []
    with _new_tab() as (tab, path):
        tab.goto(path.as_uri())
        for number in range(10):
            tab.keyboard.press("ArrowDown")
            with _timing(tab, labels):
                tab.keyboard.press("1")
            tab.keyboard.press("e")
            tab.locator("#turn-words").fill(f"Mended {number}")
            with _timing(tab, words):
                tab.keyboard.press("Enter")
        if tab.locator(".turn:has(.own)", has_text="Mended").count() != 10:
            raise RuntimeError("The page does not show the edits.")
    medians = {"label": statistics.median(labels), "words": statistics.median(words)}
    return medians | {"ratio": max(medians.values())}


@contextmanager
def _new_tab() -> Iterator[tuple[Page, Path]]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "meeting.html")
        path.write_text(render_page(long_meeting()), "utf-8")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 1280, "height": 800}), path


@contextmanager
def _timing(tab: Page, times: list[float]) -> Iterator[None]:
    """Append the seconds that the block costs the browser's tabs, with the drawing after it."""
    assert tab.context.browser
    session = tab.context.browser.new_browser_cdp_session()

    def spent() -> dict[int, float]:
        tab.evaluate(ALL_DRAWN)
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        return {each["id"]: each["cpuTime"] for each in processes if each["type"] == "renderer"}

    before = spent()
    yield
    times.append(sum(seconds - before.get(id, 0) for id, seconds in spent().items()))


def long_meeting() -> Result:
    """Made-up turns of five speakers, with random answers."""
    chance = random.Random(0)
    turns = []
    answers = []
    for number in range(TURNS):
        text = " ".join(chance.choices(WORDS.split(), k=chance.randint(2, 30)))
        speaker = f"Speaker {chance.randint(1, 5)}"
        start = 4.0 * number
        turns.append(Turn(text, start, start + 3, speaker, id=str(number), arousal=chance.gauss()))
        weights = {label: chance.random() * (8 if label == "neutral" else 1) for label in LABELS}
        total = sum(weights.values())
        probabilities = {label: weight / total for label, weight in weights.items()}
        emotion = max(LABELS, key=probabilities.__getitem__)
        answers.append(Answer(emotion, probabilities, {"text": emotion}, model="random"))
    return Result(Conversation(turns, "meeting"), answers)
