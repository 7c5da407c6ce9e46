import pytest

from hgf.conversation.language import with_languages
from hgf.data.turn import Turn

ENGLISH = "Could you send me the invoice again?"
GERMAN = "Ich habe die Rechnung leider nie bekommen."


def languages(*texts):
    return [turn.language for turn in with_languages([Turn(text) for text in texts])]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([GERMAN, "Okay.", "Ja."], ["de"] * 3),
        ([ENGLISH, "Oh no.", GERMAN, ENGLISH, ENGLISH], ["en", "en", "de", "en", "en"]),
        (["Uh-huh.", "Mm, Priya?", "Ciao!"], ["en"] * 3),
        ([ENGLISH, "So, um, what do you do for a living?"], ["en"] * 2),
        ([ENGLISH, "Wait, wait, wait, wait, wait.", ENGLISH], ["en"] * 3),
        ([ENGLISH.upper()], ["en"]),
        (["电话坏了。"], ["zh"]),
        (["🙂", "42"], ["", ""]),
    ],
)
def test_a_short_turn_takes_the_language_of_its_dialogue(texts, expected):
    assert languages(*texts) == expected


def test_dialogues_are_apart_and_a_known_language_stays():
    turns = [Turn(GERMAN, dialogue="a"), Turn("Okay.", dialogue="b"), Turn(ENGLISH, language="nl")]
    assert [turn.language for turn in with_languages(turns)] == ["de", "en", "nl"]
