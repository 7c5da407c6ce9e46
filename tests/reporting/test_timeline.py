"""The prediction page, in a real browser."""

from collections import Counter

import numpy as np
import pytest
from playwright.sync_api import expect

import hgf
from hgf.corpora.prepare import prepare
from hgf.corpora.reading import read_corpus
from hgf.corpora.settings import CorpusSettings
from hgf.page.timeline import render_timeline
from hgf.reporting.colours import colour_of, colours_of
from tests.inference.conversations import BUNDLE, TURNS, write_transcript
from tests.recordings import tone, write_wav
from tests.reporting.answers import LABELS, answer_of

MARKUP = "</script><script>document.title = 'ran'</script><img src=x onerror=\"alert('ran')\">"


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def show(page, tmp_path):
    def show(answer):
        out = tmp_path / "page.html"
        out.write_text(render_timeline(answer, out), "utf-8")
        page.goto(out.as_uri())

    return show


def saved_corpus(page, folder, modalities):
    """The table lands in another folder than the page's, as a download does."""
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    path = folder / "downloads" / download.value.suggested_filename
    download.value.save_as(path)
    settings = CorpusSettings(kind="table", root=str(path), modalities=modalities)
    return prepare(read_corpus(settings), settings)


def in_order(corpus):
    return sorted(corpus.utterances, key=lambda utterance: int(utterance.id))


def test_a_click_moves_the_player_and_markup_stays_text(hgf, page, tmp_path):
    media = write_wav(tmp_path / "media/a #1?.wav", tone(20))
    turns = [TURNS[0] | {"text": MARKUP, "speaker": MARKUP}, *TURNS[1:]]
    transcript = write_transcript(tmp_path / "a.json", turns)
    hgf("predict", media, "--model", BUNDLE, "--transcript", transcript, "-o", "pages/a.html")
    page.goto((tmp_path / "pages/a.html").as_uri())
    expect(page.locator("#turn-0 .said")).to_contain_text(MARKUP)
    expect(page.locator(".lane .name")).to_have_count(4)  # The times, and three speakers
    player = page.locator("video")
    expect(player).to_have_js_property("duration", 20)
    player.evaluate("player => { player.playbackRate = 0; }")
    for number, target in ((3, "#turn-3 .said"), (1, ".lane [data-turn='1']")):
        page.click(target)
        expect(player).to_have_js_property("seeking", False)
        time = player.evaluate("player => player.currentTime")
        assert time == pytest.approx(float(TURNS[number]["start"]), abs=0.05)
        expect(page.locator(f"#turn-{number}")).to_have_attribute("aria-current", "true")
    assert page.title() == "Emotions in a #1?.wav"


def test_a_label_corrected_by_keyboard_is_saved_in_a_table_that_trains(page, show, tmp_path):
    media = write_wav(tmp_path / "media/café #1.wav", tone(60))
    texts = ['=1+1, "she" said', "- Zoë?", *(f"Turn {n}" for n in range(2, 30))]
    answer = answer_of([{"text": text} for text in texts], media)
    answer.rows.loc[2, "speaker"] = ""
    show(answer)
    assert str(tmp_path) not in page.content()
    page.focus("#turn-0 .when")
    for key in ("ArrowDown", "Tab", "n"):
        page.keyboard.press(key)
    page.reload()
    expect(page.locator("#status")).to_have_text("1 corrected, 1 checked")

    corpus = saved_corpus(page, tmp_path, ["audio", "text"])
    utterances = in_order(corpus)
    assert [u.label for u in utterances] == ["anger", "neutral", *answer.rows.emotion[2:]]
    assert [u.text for u in utterances] == texts
    assert [(u.audio.path, u.audio.start, u.audio.end) for u in utterances] == [
        (clip.path, clip.start, clip.end) for clip in answer.clips
    ]
    assert not any(u.flags for u in utterances)
    assert Counter(u.split for u in utterances) == {"train": 24, "dev": 3, "test": 3}

    [saved] = (tmp_path / "downloads").iterdir()
    features = hgf.extract(hgf.read_corpus("table", saved, modalities=["audio"]))
    model = hgf.train(features, model={"name": "no-context"}, train={"epochs": 2})
    assert "neutral" in model.labels
    assert np.isfinite(model.history["loss"]).sum() == 2


def test_only_checked_labels_are_saved_on_request_and_dialogues_stay_whole(page, show, tmp_path):
    show(answer_of([{"dialogue": f"d{n % 4}", "start": None, "end": None} for n in range(16)]))
    for number in range(8):
        page.check(f"#turn-{number} input")
    page.check("#only-checked")
    utterances = in_order(saved_corpus(page, tmp_path, ["text"]))
    assert [u.label for u in utterances] == [LABELS[n % 3] for n in range(8)] + [None] * 8
    assert [u.dialogue for u in utterances] == [f"d{n % 4}" for n in range(16)]


def test_shifts_and_summaries_follow_a_correction(page, show):
    show(answer_of([{"emotion": label} for label in ("joy", "anger", "joy", "neutral")]))
    shifts, ann = page.locator(".shift"), page.locator("#speakers li").first
    expect(shifts).to_have_text(["", "", "", "◆ from anger to neutral"])
    expect(ann).to_have_text("Ann 2 turns, 3 s, 0 shiftsjoy 2")
    page.select_option("#turn-2 select", "anger")
    expect(shifts.nth(2)).to_have_text("◆ from joy to anger")
    expect(ann).to_have_text("Ann 2 turns, 3 s, 1 shiftjoy 1anger 1")


def test_the_page_says_what_the_model_is_and_shows_its_faces_on_a_narrow_screen(page, show):
    page.set_viewport_size({"width": 320, "height": 600})
    turns = [{"flags": "unusual_text", "text": "x" * 200}, {"flags": "no_face unusual_text"}, {}]
    face = np.full((48, 48), 128, np.uint8)
    data = {"name": "demo", "made_up": True}
    show(answer_of(turns, faces=[face, None, face], dims={"text": 8, "visual": 8}, data=data))
    model = page.locator("#model")
    expect(model).to_contain_text("the ferry model, which was trained on demo")
    expect(model).to_contain_text("read the words in every turn and the face in 2 of 3 turns.")
    expect(page.locator(".caution")).to_contain_text(["made-up data", "2 of 3 turns, in the words"])
    expect(page.locator("#flags")).to_contain_text("no face on 1 of 3 turns: No face was found")
    expect(page.locator("#turn-2 img")).to_have_js_property("naturalWidth", 48)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_few_unusual_turns_raise_no_warning():
    html = render_timeline(answer_of([{"flags": "unusual_text"}, {}]), None)
    assert 'class="caution"' not in html and "from the words alone" in html


def test_a_served_page_plays_the_url_that_it_is_given(page, tmp_path):
    media = write_wav(tmp_path / "a.wav", tone(5))
    html = render_timeline(answer_of([{}, {}], media), None, "/media/1")
    page.route("**/page", lambda route: route.fulfill(body=html, content_type="text/html"))
    page.route("**/media/1", lambda route: route.fulfill(path=media))
    page.goto("http://127.0.0.1/page")  # Answered by the routes above, with no server
    expect(page.locator("video")).to_have_js_property("duration", 5)
    with page.expect_download() as download:
        page.click("#save")
    assert '"a.wav","0.0","1.5"' in download.value.path().read_text("utf-8")


def test_a_label_keeps_its_colour_and_no_two_on_a_page_share_one():
    assert colour_of("Happy") == colour_of("joy") == colours_of(["awe", "joy"])["joy"]
    labels = ["joy", "happy", *(f"label {n}" for n in range(40))]
    assert len(set(colours_of(labels).values())) == len(labels)
    assert colours_of(labels) == colours_of(labels[::-1])
