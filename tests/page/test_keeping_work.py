"""A page that is a file never loses a person's edits."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

import hgf
from hgf.page.render import render_page
from hgf.results.reading import read_result
from tests.inference.conversations import BUNDLE, TURNS, write_transcript
from tests.page.editing import (
    download,
    edit_turn,
    expect_three_edits,
    give_label,
    holds_three_edits,
    make_three_edits,
    rename,
    turn,
)
from tests.recordings import tone, write_wav
from tests.results.made_up import result_of


def test_edits_outlast_a_reload_a_second_tab_each_download_and_a_fresh_profile(
    tab, show, profile, tmp_path
):
    media = write_wav(tmp_path / "media/café #1?.wav", tone(12))
    path = show(result_of([{}] * 6, media))
    make_three_edits(tab)
    tab.reload()
    expect_three_edits(tab)
    second = tab.context.new_page()
    second.goto(path.as_uri())
    expect_three_edits(second)

    table = download(tab, "Save as CSV", tmp_path / "downloads")
    page = download(tab, "Save page", tmp_path / "downloads")
    assert holds_three_edits(read_result(table)) and holds_three_edits(read_result(page))
    assert {file.resolve() for file in read_result(table).conversation.media_files()} == {media}
    assert str(tmp_path) not in page.read_text("utf-8")

    fresh = profile().new_page()
    fresh.goto(page.as_uri())
    expect_three_edits(fresh)
    with fresh.expect_file_chooser() as choosing:
        fresh.get_by_role("button", name="Choose the recording").click()
    choosing.value.set_files(media)
    expect(fresh.locator("video")).to_have_js_property("duration", 12)
    assert holds_three_edits(read_result(download(fresh, "Save page", tmp_path / "again")))


def test_two_tabs_see_and_keep_each_others_edits(tab, show, tmp_path):
    path = show(result_of([{}] * 4))
    second = tab.context.new_page()
    second.goto(path.as_uri())
    edit_turn(tab, 1, speaker="Cy")
    edit_turn(second, 1, words="Both.")
    give_label(second, 3, "joy")
    expect(turn(tab, 3)).to_contain_text("✓ joy")
    turns = read_result(download(tab, "Save page", tmp_path / "out")).conversation.turns
    assert (turns[1].speaker, turns[1].text, turns[1].edited) == (
        "Cy", "Both.", ("speaker", "text"),
    )  # fmt: skip


def test_predicting_again_keeps_edits_whether_or_not_they_were_saved(hgf, tab, profile, tmp_path):
    path = tmp_path / "talk.html"

    def predict(turns):
        hgf(
            "predict", write_transcript(tmp_path / "talk.srt", turns), "--model", BUNDLE, "-o", path
        )

    predict(TURNS[1:])
    tab.goto(path.as_uri())
    expect(tab.locator("#title")).to_have_text("talk")
    make_three_edits(tab)
    predict(TURNS)  # A turn is added in front, so every id changes.
    tab.reload()
    expect_three_edits(tab, first=1)
    expect(turn(tab, 0)).not_to_contain_text("✓")

    download(tab, "Save page", tmp_path)
    predict(TURNS)
    for reader in (tab, profile().new_page()):
        reader.goto(path.as_uri())
        expect_three_edits(reader, first=1)
        expect(reader.locator("#notice-lost")).to_have_count(0)

    saved = download(tab, "Save as CSV", tmp_path)
    hgf("predict", saved, "--model", BUNDLE, "-o", "again.html")
    tab.goto((tmp_path / "again.html").as_uri())
    expect_three_edits(tab, first=1)


def test_an_edit_whose_turn_has_gone_is_reported_and_put_on_no_other(tab, show):
    untimed = [
        {"text": text, "start": None, "end": None} for text in ("Hi.", "Yes.", "So?", "Yes.")
    ]
    show(result_of(untimed))
    give_label(tab, 2, "anger")
    give_label(tab, 3, "joy")
    show(result_of([untimed[0], untimed[1], untimed[1] | {"text": "New."}, *untimed[2:]]))
    expect(tab.locator(".turn .own")).to_have_count(2)
    expect(turn(tab, 4)).to_contain_text("✓ joy")

    show(result_of(untimed[:1]))
    expect(tab.locator("#notice-lost")).to_contain_text("2 edits could not be placed: “anger”")
    expect(tab.locator(".turn .own")).to_have_count(0)
    tab.get_by_role("button", name="Discard them").click()
    tab.reload()
    expect(turn(tab, 0)).to_be_visible()
    expect(tab.locator("#notice-lost")).to_have_count(0)


def test_a_later_edit_in_the_file_wins_over_a_saved_one_in_the_browser(tab, show, tmp_path):
    show(result_of([{}] * 2))
    give_label(tab, 0, "anger")
    download(tab, "Save page", tmp_path / "out")
    show(result_of([{"label": "joy", "checked": True}, {}]))
    expect(turn(tab, 0)).to_contain_text("✓ joy")


def test_with_storage_refused_it_warns_and_asks_before_closing(tab, show):
    tab.add_init_script("Storage.prototype.setItem = () => { throw new Error('refused'); }")
    show(result_of([{}] * 2))
    give_label(tab, 0, "joy")
    expect(tab.get_by_role("alert")).to_contain_text("will not keep your edits")
    with tab.expect_event("dialog") as asking:
        tab.close(run_before_unload=True)
    assert asking.value.type == "beforeunload"
    asking.value.dismiss()


def test_turns_are_split_joined_merged_and_labelled_and_all_can_be_undone(tab, show, tmp_path):
    result = result_of([{"text": "One two. Three!!"}, {}, {"speaker": "Cy"}, {}])
    show(result)
    tab.keyboard.press("e")
    tab.locator("#turn-words").evaluate("words => words.setSelectionRange(8, 8)")
    tab.get_by_role("button", name="Split at the cursor").click()
    turn(tab, 2).dblclick()
    tab.get_by_role("button", name="Join with the next").click()
    rename(tab, "Bo", "Ann")
    turn(tab, 1).click()
    tab.keyboard.press("l")
    tab.locator("#name").fill("<b>awe")
    tab.keyboard.press("Enter")

    turns = read_result(download(tab, "Save as CSV", tmp_path)).conversation.turns
    assert [(t.id, t.start, t.end, t.speaker, t.text, t.label) for t in turns] == [
        ("0", 0, 0.75, "Ann", "One two.", ""),
        ("0b", 0.75, 1.5, "Ann", "Three!!", "<b>awe"),
        ("1", 2, 5.5, "Ann", "Turn number 1. Turn number 2.", ""),
        ("3", 6, 7.5, "Ann", "Turn number 3.", ""),
    ]
    for _ in range(4):
        tab.keyboard.press("Control+z")
    undone = read_result(download(tab, "Save as CSV", tmp_path))
    assert undone.rows().equals(result.rows())
    for _ in range(4):
        tab.keyboard.press("Control+Shift+z")
    tab.reload()
    assert read_result(download(tab, "Save as CSV", tmp_path)).conversation.turns == turns


def test_one_key_moves_a_turn_round_the_speakers(tab, show):
    show(result_of([{}, {}, {"speaker": "Cy"}, {}, {}]))
    for name in ("Bo", "Cy", "Ann"):
        tab.keyboard.press("m")
        expect(tab.locator(".turn .speaker")).to_have_text([name, "Bo", "Cy", "Bo", "Ann"])


def test_typed_words_are_not_discarded_without_asking(tab, show):
    show(result_of([{}]))
    tab.keyboard.press("e")
    tab.locator("#turn-words").fill("A long correction")
    tab.keyboard.press("Escape")  # Playwright answers the question with no.
    expect(tab.locator("#turn-words")).to_be_visible()


def test_a_sample_hides_the_model_and_saves_only_a_persons_labels(tab, tmp_path):
    rows = [
        {"recording": f"call {n // 3}", "id": str(n % 3), "checked": False if n % 3 == 1 else None}
        for n in range(9)
    ]
    path = tmp_path / "sample.html"
    path.write_text(render_page(result_of(rows), blind=True), "utf-8")
    assert not any(answer.emotion or answer.probabilities for answer in read_result(path).answers)
    tab.goto(path.as_uri())
    expect(tab.locator(".dialogue")).to_have_text(["call 0", "call 1", "call 2"])
    for key in ("2", "1", "ArrowDown", "3"):  # The last falls on a turn that is only context.
        tab.keyboard.press(key)
    expect(tab.locator("#sample-count")).to_have_text("2 of 3 turns labelled.")
    saved = download(tab, "Save as CSV", tmp_path)
    labels = [turn.label for turn in read_result(saved).conversation.turns]
    assert labels == ["", "joy", "", "", "anger", "", "", "", ""]


def test_the_saved_table_is_a_corpus_of_a_persons_labels_alone(tab, show, tmp_path):
    show(result_of([{}] * 30, write_wav(tmp_path / "media/a.wav", tone(60))))
    tab.keyboard.type("2jc" + "c" * 18)
    corpus = hgf.read_corpus("table", download(tab, "Save as CSV", tmp_path / "downloads"))
    labels = corpus.sort_values("start")["label"].fillna("")
    assert list(labels[:3]) == ["joy", "joy", "neutral"]
    assert list(labels != "") == [True] * 20 + [False] * 10


@pytest.mark.parametrize("column", ["media", "audio_clip"])
def test_a_page_holds_no_hidden_column_and_no_absolute_path(tmp_path, column):
    clip = tmp_path / "clips/a.wav"
    result = result_of([{"columns": {"diagnosis": "private", column: str(clip)}}])
    result = replace(result, conversation=replace(result.conversation, folder=tmp_path))
    page = render_page(result)
    assert "private" not in page and str(tmp_path) not in page and "clips/a.wav" in page
