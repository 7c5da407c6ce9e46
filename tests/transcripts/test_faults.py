"""Files that are damaged or of another kind, and what must not be misread in a sound one."""

import contextlib
import random
import tracemalloc

import pytest

from hgf.conversation.recording import opened
from hgf.errors import UserError
from hgf.files import word
from hgf.results.reading import read_result
from hgf.writing.file_formats import Format
from hgf.writing.saving import save_result
from tests.results.made_up import result_of
from tests.transcripts.test_cases import CASES, EXPECTED, read, read_turns, rows
from tests.transcripts.word_files import write_word_file

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def read_text(tmp_path, text, name="a.txt"):
    (tmp_path / name).write_text(text, "utf-8")
    return read_turns(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", (CASES / "interview.pdf").read_bytes(), "is a PDF.* Save its text as .txt"),
        ("a.txt", (CASES / "interview.pdf").read_bytes(), "is a PDF"),
        ("a.png", PNG, "is a picture"),
        ("a.csv", b"", "is empty"),
        ("a.xlsx", (CASES / "damaged.xlsx").read_bytes(), "is damaged"),
        ("a.docx", (CASES / "nvivo-table.docx").read_bytes()[:500], "cut off"),
        ("a.json", b'[{"text": "Hi"}, {"text": "By', "is cut off at line 1"),
        ("a.jsonl", b'{"text": "Hi"}\n{"text": ', "is cut off at line 2"),
        ("a.csv", b'speaker,text\nAnn,"Well, I', "row 2: the file is cut off here"),
        ("a.html", b"<p>Hi</p>", "is a web page with no result"),
        ("a.txt", (CASES / "screenplay.txt").read_bytes(), "line 1: .* is from a screenplay"),
        ("a.txt", b"[09:00] Ann: Hi.\n[00:01] Bo: Oh.", "line 2: the time goes back"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_what_the_file_is(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_turns(tmp_path / name)


def test_a_pdf_is_not_taken_for_a_damaged_recording():
    with pytest.raises(UserError, match="is a PDF"), opened(CASES / "interview.pdf"):
        pass


def test_keyed_json_as_a_corpus_names_its_real_columns(hgf):
    message = hgf("audit", "table", CASES / "keyed-corpus.json")
    assert "no column 'dialogue'. Its columns are key, utterance, speaker, context" in message
    assert "--column dialogue=key --column text=utterance" in message


def damaged(data, chance):
    place = chance.randrange(len(data))
    noise = chance.choice([b"", b"\x00", b"\xff", b'"', b"[", b"-", b"\n", b"9e999", b"null"])
    rest = chance.choice([b"", data[place:], data[place + chance.randint(1, 9) :]])
    return data[:place] + noise + rest


def test_any_damage_is_read_or_refused_and_never_a_traceback(tmp_path):
    samples = {name: (CASES / name).read_bytes() for name in [*EXPECTED, "damaged.xlsx"]}
    for form in (Format.csv, Format.json, Format.vtt, Format.eaf, Format.textgrid):
        path = tmp_path / f"result{form.suffix}"
        save_result(result_of([{}, {}]), form, path)
        samples[path.name] = path.read_bytes()
    chance = random.Random(0)
    read_anyway = 0
    for name, data in samples.items():
        for _ in range(10):
            (tmp_path / name).write_bytes(damaged(data, chance))
            with contextlib.suppress(UserError):
                read_anyway += bool(read_turns(tmp_path / name, "latin-1"))
    assert read_anyway > len(samples)


def test_a_small_word_file_cannot_ask_for_much_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(word, "MOST_ELEMENTS", 20_000)  # Tracing memory makes each one slow.
    write_word_file(tmp_path / "a.docx", "<w:p/>" * 10_000_000)
    assert (tmp_path / "a.docx").stat().st_size < 100_000
    tracemalloc.start()
    with pytest.raises(UserError, match="past the limit"):
        read_turns(tmp_path / "a.docx")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30e6


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "[Ann] 09:00:00\nBye\n\n[Bo] 09:06:28\nAre you there?"),
        ("a.txt", "Ann  0:00\nBye\n\nBo  6:28\nAre you there?"),
        ("a.txt", "00:00:00\nAnn: Bye\nBo: Are you there?\n00:06:28\nAnn: Yes"),
        ("a.txt", "Ann: Bye #00:06:28-0#\nBo: Are you there? #00:06:30-0#"),
        ("a.csv", "start,text\n0,Bye\n388,Are you there?"),
        ("a.json", '[{"start": 0, "text": "Bye"}, {"start": 388, "text": "Are you there?"}]'),
    ],
)
def test_an_estimated_time_takes_in_no_silence(tmp_path, name, text):
    bye = read_text(tmp_path, text, name)[0]
    assert (bye.text, bye.end - bye.start, bye.flags) == ("Bye", 1.25, ("time_estimated",))


def test_a_slow_speaker_keeps_the_time_up_to_the_next_turn(tmp_path):
    turns = read_text(tmp_path, "[00:00] Ann: 水壶又坏了我真的很生气\n[00:08] Bo: Oh.")
    assert turns[0].end == 8


@pytest.mark.parametrize(
    ("label", "speaker"),
    [("OBNOXIOUSLY", ""), ("Wearily", ""), ("SARCASTIC", ""), ("Emily", "Emily"), ("MAN", "MAN")],
)
def test_a_manner_in_brackets_is_no_speaker(tmp_path, label, speaker):
    lines = ["It broke.", f"[{label}] Fine.", "Buy one."]
    cues = (f"00:00:0{n},000 --> 00:00:0{n},900\n{line}\n" for n, line in enumerate(lines))
    turn = read_text(tmp_path, "\n".join(cues), "a.srt")[1]
    assert (turn.speaker, turn.text) == (speaker, "Fine.")


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("noscribe.txt", "left out 5 lines as not speech, from 'Kitchen'"),
        ("whatsapp-android.txt", "left out 2 lines"),
        ("titled-table.docx", "left out 1 line as not speech, from 'Interview 4'"),
    ],
)
def test_words_are_not_dropped_without_a_note(capsys, name, note):
    read(name)
    assert note in capsys.readouterr().err


def test_a_rare_doubtful_line_is_kept_with_a_note(tmp_path, capsys):
    half = "Ann: Hello.\nBo: Go away.\n" * 5
    assert read_text(tmp_path, f"{half}\nPart Two\n\n{half}")[9].text == "Go away. Part Two"
    assert "The first is line 12, 'Part Two'" in capsys.readouterr().err


@pytest.mark.parametrize("form", [Format.eaf, Format.textgrid])
@pytest.mark.parametrize("name", ["numbered-speakers.csv", "item-in-brackets.csv"])
def test_names_and_words_come_back_from_tiers(tmp_path, name, form):
    turns = read(name)
    fields = [{"start": t.start, "end": t.end, "speaker": t.speaker, "text": t.text} for t in turns]
    save_result(result_of(fields), form, tmp_path / f"a{form.suffix}")
    assert rows(read_result(tmp_path / f"a{form.suffix}").conversation.turns) == rows(turns)


def test_a_tools_credit_is_not_a_turn(tmp_path):
    turns = read_text(tmp_path, "(Transcribed by Scribe.ai. Pay to remove this.)\n\nHello.")
    assert [turn.text for turn in turns] == ["Hello."]


def test_a_textgrid_with_more_intervals_than_it_counts_is_refused(tmp_path):
    text = '"ooTextFile" "TextGrid" 0 2 1 "IntervalTier" "Ann" 0 2 {} 0 1 "Hi." 1 2 "Bye."'
    assert len(read_text(tmp_path, text.format(2), "a.TextGrid")) == 2
    with pytest.raises(UserError, match="not a whole TextGrid"):
        read_text(tmp_path, text.format(1), "a.TextGrid")


def test_words_that_end_in_a_time_stay_under_their_name(tmp_path):
    text = "Ann (00:01):\nHello.\nBo (00:04):\nSee you at 10:30\nAnn (00:08):\nGood."
    assert rows(read_text(tmp_path, text))[1] == [4, 8, "Bo", "See you at 10:30"]


@pytest.mark.parametrize("stamp", ["00:11:0{}", "[11:0{}]"])
def test_a_wrapped_line_that_opens_with_a_time_is_no_stamp(tmp_path, stamp):
    said = ["Ann: We met at\n  10:30 on Monday.", "Bo: Oh.", "Ann: Yes."]
    text = "\n".join(f"{stamp.format(n)} {words}" for n, words in enumerate(said))
    assert read_text(tmp_path, text)[0].text == "We met at 10:30 on Monday."


@pytest.mark.parametrize(
    "text",
    [
        "bo: It is old, and here is the\nthing: it broke.\nal: Why?\nbo: Age.\nal: Oh.",
        "bo: Here is the\n  thing: it broke.\nal: Why?\nbo: Age.\nal: Oh.",
        "bo: It broke, and I am cross. #00:00:02-0#\nal: Why? #00:00:03-0#\n"
        "bo: Age, or so they say. It\nis old. #00:00:05-0#\nal: Oh. #00:00:06-0#",
    ],
)
def test_a_line_break_neither_makes_nor_hides_a_speaker(tmp_path, text):
    assert [turn.speaker for turn in read_text(tmp_path, text)] == ["bo", "al"] * 2
