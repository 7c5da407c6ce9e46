"""One small file of each kind that people bring, with its right value."""

import json
from pathlib import Path

import pytest

from hgf.conversation.from_transcript import read_transcript
from hgf.conversation.options import ReadOptions
from hgf.errors import UserError
from hgf.transcripts.rttm import Speech, read_rttm

CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads((CASES / "expected.json").read_text("utf-8"))


def read_turns(path, encoding=None, **columns):
    return read_transcript(path, ReadOptions(encoding=encoding, columns=columns)).turns


def read(name):
    return read_turns(CASES / name)


def rows(turns):
    return [[turn.start, turn.end, turn.speaker, turn.text] for turn in turns]


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file_gives_its_right_value(name):
    found = rows(read(name))
    assert len(found) == len(EXPECTED[name])
    for row, right in zip(found, EXPECTED[name], strict=True):
        assert [None if b is None else a for a, b in zip(row, right, strict=True)] == right


@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("otter.txt", [1, 4, 7]),
        ("zoom-web-copy.txt", [2, 6, 9]),
        ("zoom-saved-captions.txt", [0, 4, 7]),
    ],
)
def test_a_turn_with_only_a_start_ends_at_the_next(name, starts):
    turns = read(name)
    assert [turn.start for turn in turns] == starts
    assert [turn.end for turn in turns[:-1]] == starts[1:]
    assert turns[-1].end > starts[-1]
    assert {turn.flags for turn in turns} == {("time_estimated",)}


def test_one_bad_segment_flags_its_row():
    turns = read("whispercpp-backwards.json")
    assert ["time_unreadable" in turn.flags for turn in turns] == [False, True, False]
    assert (turns[1].start, turns[1].end) == (3, 4.1)


@pytest.mark.parametrize(
    ("name", "spans"),
    [
        ("assemblyai-utterances-list.json", [[0.5, 2.5, "A"], [4, 6.5, "B"]]),
        ("whisper-tsv-plus-speaker-ms.tsv", [[0, 2, "A"], [2.3, 3.9, "B"], [4.2, 7.6, "A"]]),
    ],
)
def test_milliseconds_are_never_read_as_seconds(name, spans):
    assert [row[:3] for row in rows(read(name))] == spans


def test_a_cue_without_times_is_refused_by_its_line():
    with pytest.raises(UserError, match="line 6: cue 2 has no times"):
        read("cue-without-times.srt")


def test_an_rttm_for_another_recording_is_read_with_a_note(capsys):
    speech = read_rttm(CASES / "space-in-name.rttm", "talk")
    assert speech == [Speech("A", 0.5, 2.5), Speech("B", 4, 6.5)]
    assert "is for 'kitchen talk', not 'talk'" in capsys.readouterr().err
    assert read_rttm(CASES / "space-in-name.rttm", "kitchen talk") == speech
    assert not capsys.readouterr().err
