"""What a person does in the editor, and what they then see."""

from playwright.sync_api import expect

WORDS = 'Zoë said "=1+1", </script> & left.'


def turn(tab, number):
    return tab.get_by_role("listbox").get_by_role("option").nth(number)


def edit_turn(tab, number, speaker=None, words=None):
    turn(tab, number).click()
    tab.keyboard.press("e")
    if speaker:
        tab.locator("#turn-speaker").fill(speaker)
    if words:
        tab.locator("#turn-words").fill(words)
    tab.keyboard.press("Enter")


def give_label(tab, number, label):
    turn(tab, number).click()
    tab.locator("#labels").get_by_role("button", name=label).click()


def rename(tab, old, new):
    tab.get_by_role("button", name=f"Rename {old}").click()
    tab.locator("#name").fill(new)
    tab.keyboard.press("Enter")


def make_three_edits(tab):
    give_label(tab, 0, "anger")
    edit_turn(tab, 1, speaker="Łukasz")
    edit_turn(tab, 2, words=WORDS)


def expect_three_edits(tab, first=0):
    expect(turn(tab, first)).to_contain_text("✓ anger")
    expect(turn(tab, first + 1).locator(".speaker")).to_have_text("Łukasz")
    expect(turn(tab, first + 2)).to_contain_text(WORDS)


def holds_three_edits(result):
    turns = result.conversation.turns
    edits = turns[0].trusted_label, turns[1].speaker, turns[2].text
    return edits == ("anger", "Łukasz", WORDS) and not any(turn.label for turn in turns[1:])


def download(tab, command, folder):
    """Choose the main button or one from the menu, and give the file that arrives."""
    button = tab.locator("header").get_by_role("button", name=command, include_hidden=True)
    if not button.is_visible():
        tab.locator("#more").click()
    with tab.expect_download() as arriving:
        button.click()
    path = folder / arriving.value.suggested_filename
    arriving.value.save_as(path)
    return path
