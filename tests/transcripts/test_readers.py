import json

import pytest

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.transcripts.rttm import assign_speakers, read_rttm
from tests.transcripts.test_cases import read_turns

EXPECTED = [
    Turn("It’s at 10:30, <script> & all.", 1.5, 3.0, "Zoë"),
    Turn("Listen: no.", 3.25, 62.0, "Dr. Li"),
    Turn("42", 62.0, 63.0, "Zoë"),
]
SRT = """1
00:00:01,500 --> 00:00:03,000
Zoë: It’s at 10:30,
<script> & all.

2
00:00:03,250 --> 00:01:02,000
Dr. Li: <i>Listen: no.</i>

3
00:01:02,000 --> 00:01:03,000
Zoë:
42
"""
VTT = """WEBVTT - A call
Kind: captions

STYLE
::cue { color: red }

9a1f/12-0
00:01.500 --> 00:03.000 align:start
<v.loud Zoë>It’s at 10:30,
&lt;script&gt; &amp; all.</v>

NOTE
Checked twice

9a1f/13-0
00:03.250 --> 01:02.000
<v Dr. Li>Listen:<00:04.000><c> no.</c>

01:02.000 --> 01:03.000
<v Zoë>42
"""
SEGMENTS = [
    {"start": t.start, "end": t.end, "text": f" {t.text}", "speaker": t.speaker} for t in EXPECTED
]


def read(tmp_path, text, name="a.txt", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_turns(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [SRT, VTT, json.dumps({"segments": SEGMENTS}, ensure_ascii=False)])
def test_every_format_in_any_encoding(tmp_path, text, encoding):
    assert read(tmp_path, text.replace("\n", "\r\n"), encoding=encoding) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "Our call\n\n" + SRT + "\n\n\n",
        SRT.replace("\n\n", "\n"),
        SRT.replace("Zoë:", "\x1b[1mZoë:\x1b[0m"),
        SRT.replace("\n", "\n\n"),
        SRT.replace("\n", "\r\r\n"),
        SRT.replace("\n", "  \n").replace(" --> ", "-->"),
        SRT.replace("00:00:01,500", "0:0:1.5").replace("03,250", "03:250"),
        SRT.replace("Zoë:", "[Zoë]:").replace("Dr. Li", "{\\an8}- Dr. Li"),
        "\n\n".join(reversed(SRT.strip().split("\n\n"))),
        json.dumps(SEGMENTS[::-1]),
        json.dumps(
            {
                "chunks": [
                    {"timestamp": [t.start, t.end], "text": f"{t.speaker}: {t.text}"}
                    for t in EXPECTED
                ]
            }
        ),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        ("- Yes?\n- Sure", [("", "Yes?"), ("", "Sure")]),
        ("ANN: Yes?\nBO: Sure", [("ANN", "Yes?"), ("BO", "Sure")]),
        ("<v Ann>Yes?</v> <v Bo>Sure</v>", [("Ann", "Yes?"), ("Bo", "Sure")]),
    ],
)
def test_a_cue_with_two_speakers_is_two_turns(tmp_path, cue, expected):
    turns = read(tmp_path, f"00:00:02,000 --> 00:00:04,000\n{cue}")
    assert [(turn.speaker, turn.text) for turn in turns] == expected
    assert [(t.start, t.end, *t.flags) for t in turns] == [
        (2, 3, "time_estimated"),
        (3, 4, "time_estimated"),
    ]


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("ann lee: Hi\nbo:Hi\nSpeaker 2：Hi", ["ann lee", "bo", "Speaker 2"]),
        ("Ann: Hi\nBo: Hi\nHere is the thing: no\nYes", ["Ann", "Bo"]),
        ("Look: a bird\nYes\nAt 10:30\nSee https://example.org\nBO: Hi", ["", "", "", "", "BO"]),
        ("[00:01] Ann: Hi,\n    you: there\n\nBo:\nHi", ["Ann", "Bo"]),
    ],
)
def test_a_name_is_told_from_words_with_a_colon(tmp_path, text, speakers):
    assert [turn.speaker for turn in read(tmp_path, text)] == speakers


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.srt", SRT.replace("00:00:03,250", "x0:00:03,250"), "line 7: cue 2 has no times"),
        ("a.txt", "Minutes\n9.5 12.0 Ann Hi\n12.5 14.0 Bo Hi", "line 2: '9.5 12.0 Ann Hi' holds"),
        ("a.txt", "A: Hi {00:00:01}\nB: Oh {00:00:03}", "line 1: 'A: Hi {00:00:01}' holds"),
        ("a.txt", "<p>Ann: Hi</p>\n<p>Bo: Hi</p>", "line 1: '<p>Ann: Hi</p>' holds times or"),
        ("a.txt", "speaker,text\nAnn,Hi", "is a table"),
        ("a.txt", "Ann: Hi\n" * 30_001, "limit of 30,000 turns"),
        ("a.eaf", "<ANNOTATION_DOCUMENT>", "not a whole ELAN file"),
        ("a.TextGrid", "Hi", "not a whole TextGrid"),
        ("a.docx", "Hi", "not a Word file"),
        ("a.stm", "a 1 A 0.0 1.0 hi\nb 1 A 0.0 1.0 hi", "several recordings"),
        ("a.json", '{"results": {"items": [1]}}', "not laid out as"),
        ("a.srt", "Ann: Hi", "has no cues"),
        ("a.txt", "\n", "no turns"),
        ("a.txt", "x" * 10_001, "limit of 10,000"),
        ("a.json", '{"segments": [', "not valid JSON"),
        ("a.json", '{"text": "Hi"}', "no list of records"),
        ("a.json", '[{"text": "Hi", "start": NaN, "end": 1}]', "times cannot be read.*at 'Hi'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_names_its_place(tmp_path, name, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text, name)


@pytest.mark.parametrize(
    "times", ["00:00:03,2x0 --> 00:01:02,000", "00:09:03,250 --> 00:01:02,000"]
)
def test_a_cue_with_bad_times_takes_them_from_its_neighbours(tmp_path, times):
    turns = read(tmp_path, SRT.replace("00:00:03,250 --> 00:01:02,000", times))
    assert turns[::2] == EXPECTED[::2]
    flags = ("time_unreadable", "time_estimated")
    assert turns[1] == Turn("Listen: no.", 3, pytest.approx(4.9, abs=0.1), "Dr. Li", None, flags)


def test_rttm_gives_a_turn_to_whoever_speaks_longest_in_it(tmp_path):
    parts = [("call", 0, 2, "A"), ("call", 2, 3, "B"), ("call", 5, 2.5, "A"), ("other", 0, 99, "C")]
    lines = (
        f"SPEAKER {f} 1 {start} {length} <NA> <NA> {who} <NA>" for f, start, length, who in parts
    )
    (tmp_path / "a.rttm").write_text("\n".join(lines))
    turns = [Turn("", 0, 7), Turn("", 1.5, 4), Turn("", 20, 21, "Ann")]
    assigned = assign_speakers(turns, read_rttm(tmp_path / "a.rttm", "call"))
    assert [turn.speaker for turn in assigned] == ["A", "B", ""]
    with pytest.raises(UserError, match="none is named 'third'"):
        read_rttm(tmp_path / "a.rttm", "third")
