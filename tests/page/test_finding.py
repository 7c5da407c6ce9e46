"""Finding, hearing and reading turns on the page."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from playwright.sync_api import expect

from hgf.reporting.colours import colour_of, colours_of
from tests.page.editing import give_label, turn
from tests.recordings import tone, write_wav
from tests.results.made_up import result_of

MARKUP = "</script><!--<script>document.title = 'ran'</script><img src=x onerror=alert(1)>"
ANGRY = (101, 400, 777, 998)  # Ann has the even turns.


def meeting():
    """1,000 turns over two hours."""
    rows = [
        {"start": 7.0 * n, "end": 7.0 * n + 6, "emotion": "anger" if n in ANGRY else "neutral"}
        | {"arousal": n % 5 - 2.0}
        for n in range(1000)
    ]
    rows[555] |= {"text": "Le Café est fermé.", "flags": ("unusual_text",)}
    return result_of(rows)


def time_of(tab):
    return tab.locator("video").evaluate("player => player.currentTime")


def test_one_speakers_angry_turns_are_a_click_away_in_a_long_meeting(tab, show):
    show(meeting())
    places = tab.locator(".turn .place")
    expect(tab.locator("#moments li")).to_contain_text(["anger"] * 4)
    assert tab.evaluate("document.documentElement.scrollHeight") == 800 and places.count() < 200
    tab.get_by_role("button", name="Ann: anger 2").click()
    expect(places).to_have_text(["46:40", "1:56:26"])

    tab.get_by_label("In context").check()
    tab.keyboard.press("n")
    expect(tab.locator("#current-turn")).to_contain_text("Turn number 998.")
    expect(tab.locator(".context", has_text="Turn number 997.")).to_be_in_viewport()
    tab.get_by_label("In context").uncheck()
    tab.get_by_role("button", name="Show all").click()
    tab.get_by_label("Find words").fill("cafe")
    expect(places).to_have_text(["1:04:45"])
    tab.get_by_label("Find words").fill("")
    tab.get_by_label("Flag", exact=True).select_option("unusual_text")
    expect(places).to_have_text(["1:04:45"])


def test_the_overview_shows_the_whole_zooms_and_leads_to_a_turn(tab, show):
    show(meeting())
    expect(tab.locator("#range")).to_have_text("0:00 to 1:56:39")
    expect(tab.locator(".lane path.arousal")).to_have_count(2)
    expect(tab.locator("#turn-facts")).to_contain_text("arousal −2.00 · ferries")
    plot = tab.locator("#plot").bounding_box()
    middle = plot["x"] + plot["width"] / 2
    tab.mouse.move(middle, plot["y"] + 10)
    tab.mouse.down()
    tab.mouse.move(plot["x"] + plot["width"] + 5, plot["y"] + 10)
    tab.mouse.up()
    expect(tab.locator("#range")).to_contain_text("58:")
    tab.mouse.click(middle, plot["y"] + 10)
    expect(tab.locator("#current-turn")).to_contain_text("1:27:30Ann")
    expect(tab.locator("#current-turn")).to_be_in_viewport()

    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(tab.locator(".turn")).to_have_count(1000)
    expect(tab.locator("#range")).to_have_text("0:00 to 1:56:39")


def test_a_turn_stops_at_its_end_and_playing_on_is_followed(tab, show, tmp_path):
    show(result_of([{}] * 10, write_wav(tmp_path / "a.wav", tone(20))))
    player = tab.locator("video")
    expect(player).to_have_js_property("duration", 20)
    turn(tab, 2).click()
    expect(player).to_have_js_property("paused", True)
    assert 5.5 <= time_of(tab) < 20
    expect(tab.locator("#current-turn")).to_contain_text("Turn number 2.")

    tab.keyboard.press("Space")
    expect(tab.locator("#current-turn")).not_to_contain_text("Turn number 2.")
    tab.keyboard.press("Space")
    expect(player).to_have_js_property("paused", True)


def test_the_down_arrow_moves_on_and_leaves_a_label_alone(tab, show):
    show(result_of([{"emotion": label} for label in ("joy", "anger", "joy", "neutral")]))
    expect(tab.locator("#speakers p").first).to_have_text("2 turns · 3 s · 0 shifts")
    give_label(tab, 2, "anger")
    tab.keyboard.press("ArrowDown")
    expect(tab.locator("#current-turn")).to_contain_text("Turn number 3.")
    expect(turn(tab, 2)).to_contain_text("✓ anger◆ from joy")
    expect(tab.locator("#speakers p").first).to_have_text("2 turns · 3 s · 1 shift")


def test_a_turn_plays_from_a_server_that_sends_no_ranges(tab, show, tmp_path):
    show(result_of([{}] * 10, write_wav(tmp_path / "a.wav", tone(20))))
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            tab.goto(f"http://127.0.0.1:{server.server_port}/ferry.html")
            expect(tab.locator("video[src^='blob:']")).to_have_js_property("duration", 20)
            turn(tab, 8).click()
            assert time_of(tab) >= 16
        finally:
            server.shutdown()


def test_a_narrow_page_says_what_to_doubt_and_keeps_markup_as_text(tab, show):
    tab.set_viewport_size({"width": 320, "height": 640})
    flags = ("made_up_model", "unusual_text")
    face = np.full((48, 48), 128, np.uint8)
    rows = [{"text": MARKUP, "speaker": MARKUP, "face": face}, {"text": "x" * 200}]
    show(result_of([*(row | {"flags": flags} for row in rows), {}], name=MARKUP))
    expect(turn(tab, 0).locator(".words")).to_contain_text(MARKUP)
    expect(turn(tab, 0).locator("img")).to_have_js_property("naturalWidth", 48)
    expect(tab.get_by_role("alert")).to_contain_text("made-up data")
    expect(tab.get_by_role("alert")).to_contain_text("In 2 of 3 turns, the input is unlike")
    assert tab.title() == f"{MARKUP} · hgf"
    assert (
        tab.locator("#status").bounding_box()["y"] > tab.locator("#title").bounding_box()["y"] + 20
    )
    for view in ("Turns", "Overview"):
        tab.locator("#tabs").get_by_role("button", name=view).click()
        assert tab.evaluate("document.documentElement.scrollWidth") == 320
    expect(tab.locator("#about")).to_contain_text("from ferries, trained on talk on ferries")


def test_a_label_keeps_its_colour_and_no_two_on_a_page_share_one():
    assert colour_of("Happy") == colour_of("joy") == colours_of(["awe", "joy"])["joy"]
    labels = ["joy", "happy", *(f"label {n}" for n in range(40))]
    assert len(set(colours_of(labels).values())) == len(labels)
    assert colours_of(labels) == colours_of(labels[::-1])
