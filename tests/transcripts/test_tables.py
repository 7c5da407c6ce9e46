"""Tables of any kind as transcripts: the usual names, `--column`, and JSON's nested records."""

import json

import pytest

from hgf.conversation.from_transcript import read_transcript
from hgf.conversation.options import ReadOptions
from hgf.errors import UserError
from tests.transcripts.test_cases import read, read_turns, rows
from tests.transcripts.word_files import paragraph, table, write_word_file

HI = [None, None, "Ann", "Hi there."]
BYE = [None, None, "Bo", "Bye."]


def written(tmp_path, content, name="a.json"):
    path = tmp_path / name
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


@pytest.mark.parametrize("name", ["role-text.csv", "messages.jsonl"])
def test_each_conversation_in_a_file_is_a_dialogue(name):
    assert [turn.dialogue for turn in read(name)] == ["1", "1", "2", "2"]


def test_a_column_with_a_usual_name_also_stays_as_it_was():
    assert read("role-text.csv")[0].columns == {"conversation_id": "1", "role": "customer"}


def test_nested_fields_are_mapped_by_dotted_names(tmp_path):
    posts = [{"by": {"nick": who}, "data": {"said": said}} for *_, who, said in (HI, BYE)]
    path = written(tmp_path, {"threads": [{"topic": topic, "posts": posts} for topic in "xy"]})
    turns = read_turns(path, text="data.said", speaker="by.nick", dialogue="parent.topic")
    assert rows(turns) == [HI, BYE] * 2
    assert [turn.dialogue for turn in turns] == list("xxyy")


def test_records_from_python_are_mapped_too():
    records = [{"First": "Ann", "Last": "Lee", "Line": "Hi."}]
    options = ReadOptions(columns={"speaker": "First+Last", "text": "Line"})
    assert rows(read_transcript(records, options).turns) == [[None, None, "Ann-Lee", "Hi."]]


@pytest.mark.parametrize(
    ("content", "times"),
    [
        ("start_ms,end_ms,text\n500,2500,Hi", [0.5, 2.5]),
        ("Start Time,Duration,text\n0.5,2,Hi", [0.5, 2.5]),
        ("Start Time,End Time,Text\n00:00:00:05,00:00:02:10,Hi", [0.2, 2.4]),
        ("time,text\n0:01,Hi\n0:03,Oh", [1, 3]),
        ("time,text\n14:32,Hi\n14:33,Oh", [None, None]),
        ("start_time,text\n2026-05-01 09:00,Hi", [None, None]),
    ],
)
def test_times_in_other_forms(tmp_path, content, times):
    assert rows(read_turns(written(tmp_path, content, "a.csv")))[0][:2] == times


def test_a_value_is_not_taken_for_the_header(tmp_path):
    path = written(tmp_path, "Wer,Was,Art\nAnn,Hi there.,text\nBo,Bye.,text\n", "a.csv")
    with pytest.raises(UserError, match=r"--column text=Was --column speaker=Wer$"):
        read_turns(path)


def test_chats_lose_their_events_with_a_note_and_run_from_the_oldest(tmp_path, capsys):
    messages = [
        {"from": "Bo", "text": [{"type": "bold", "text": "Bye"}, "."], "date": "2026-05-03"},
        {"from": "Bo", "text": "Bo joined", "date": "2026-05-02", "subtype": "channel_join"},
        {"from": "Ann", "text": "Hi there.", "date": "2026-05-01"},
    ]
    assert rows(read_turns(written(tmp_path, {"messages": messages}))) == [HI, BYE]
    assert "left out 1 line as not speech, from 'Bo joined'" in capsys.readouterr().err


def test_speakers_that_are_listed_apart_are_given_to_the_words(tmp_path):
    words = [{"text": t, "start": n, "end": n + 1} for n, t in enumerate(["Hi", ".", "Bye"])]
    spans = [{"speaker": "Ann", "start": 0, "end": 2}, {"speaker": "Bo", "start": 2, "end": 3}]
    turns = read_turns(written(tmp_path, {"words": words, "paragraphs": spans}))
    assert rows(turns) == [[0, 2, "Ann", "Hi."], [2, 3, "Bo", "Bye"]]


def test_a_recognisers_scores_do_not_become_columns(tmp_path):
    segment = {"id": 7, "start": 0, "end": 1, "text": " Hi", "tokens": [1, 2], "channel": "1"}
    [turn] = read_turns(written(tmp_path, {"text": "Hi", "segments": [segment]}))
    assert (turn.text, turn.id, turn.channel, turn.columns) == ("Hi", "", None, {})


def test_a_second_list_of_words_is_not_left_out_in_silence(tmp_path, capsys):
    content = {"chat": [{"author": "Ann", "text": "Hi there."}], "notes": [{"text": "Late."}]}
    assert rows(read_turns(written(tmp_path, content))) == [HI]
    assert "read the list chat, and left out notes" in capsys.readouterr().err


def test_the_paragraphs_beside_a_word_table_are_noted(tmp_path, capsys):
    body = paragraph("Day 4") + table([["Speaker", "Content"], HI[2:], BYE[2:]])
    write_word_file(tmp_path / "a.docx", body)
    assert rows(read_turns(tmp_path / "a.docx")) == [HI, BYE]
    assert "left out 1 line as not speech, from 'Day 4'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("Line\nHi.", {"text": "Lines"}, "no column 'Lines'. Its columns are Line"),
        ("Line\nHi.", {"Line": "text"}, "Our column comes first"),
        ("Ann,How are you?\nBo,Fine.", {}, "has no header row"),
        ("text,audio\nHi,a.wav", {}, "--column media=audio$"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, content, columns, message):
    with pytest.raises(UserError, match=message):
        read_turns(written(tmp_path, content, "a.csv"), **columns)


def test_a_column_of_speakers_is_not_offered_as_the_words(tmp_path):
    with pytest.raises(UserError, match=r"--column OURS=THEIRS$"):
        read_turns(written(tmp_path, "role\nuser\nagent\nuser\nagent", "a.csv"))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "speaker,text\nBo,Bye."), ("a.json", '[{"speaker": "Bo", "text": "Bye."}]')],
)
def test_a_markdown_fence_around_a_table_is_no_row(tmp_path, name, content):
    assert rows(read_turns(written(tmp_path, f"```{name[2:]}\n{content}\n```\n", name))) == [BYE]


def test_deepgrams_channels_each_number_their_own_speakers(tmp_path):
    words = [{"word": "Hi.", "start": 0, "end": 1, "speaker": 0}]
    content = {"results": {"channels": [{"alternatives": [{"words": words}]}] * 2}}
    assert len({turn.speaker for turn in read_turns(written(tmp_path, content))}) == 2
