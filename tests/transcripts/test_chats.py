"""Chat logs, whose stamps are times of day and whose notices are nobody's words."""

import pytest

from hgf.errors import UserError
from tests.transcripts.test_cases import rows
from tests.transcripts.test_faults import read_text

LOGS = {
    "irc": "--- Log opened\n[23:59] <@Ann> Bo: hi\n=== Cy has joined\n[00:01] <Bo> go away",
    "line": (
        "Chat with Bo\n\nSat, 2/17/2018\n20:53\tAnn\tBo: hi\n20:54\tBo\t[Photo]\n\n"
        "Sun, 2/18/2018\n07:44\tBo\tgo\naway\n07:45\tCy joined the group."
    ),
    "zoom, saved": (
        "10:30:51 From  Ann  to  Everyone: Bo: hi\n"
        '10:31:01 From Bo to Ann(Direct Message):\n\tReplying to "Bo: hi"\n\tgo away'
    ),
    "zoom, recorded": (
        '00:13:46\tAnn:\tBo: hi\n00:13:50\tCy:\tReacted to "Bo: hi" with 👍\n'
        '00:13:51\tBo:\tReplying to "Bo: hi"\n\ngo away'
    ),
    "whatsapp, pasted": "3/14/24, 9:01 - Ann: Bo: hi\n3/14/24,\xa09:05\xa0- Bo: go away\n"
    "3/14/24, 9:06 - Bo: <Media omitted>",
}


@pytest.mark.parametrize("app", LOGS)
def test_a_log_gives_its_messages_and_notes_the_rest(tmp_path, capsys, app):
    turns = read_text(tmp_path, LOGS[app])
    assert rows(turns) == [[None, None, "Ann", "Bo: hi"], [None, None, "Bo", "go away"]]
    assert "left out" in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        "00:01\tAnn\tHello.\n00:04\tBo\tGo away.",
        "00:00:01\tAnn:\tHello.\n00:00:04\tBo:\tGo away.",
        "00:00:01 Hello.\n00:00:04 From me to you: go away.",
    ],
)
def test_a_transcript_that_looks_like_a_log_keeps_its_times(tmp_path, text):
    assert [turn.start for turn in read_text(tmp_path, text)] == [1, 4]


def test_a_list_in_an_answer_is_not_a_cast_of_speakers(tmp_path):
    text = "You:\nWhy?\nBot:\nTwo causes.\nFuse: It blew.\nCord: It is cut.\nYou:\nOh.\nBot:\nYes."
    with pytest.raises(UserError, match=r"line 5: 'Fuse: It blew.' may name a speaker"):
        read_text(tmp_path, text)
