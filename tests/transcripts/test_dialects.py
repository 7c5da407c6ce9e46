"""One conversation, in further forms that each tool exports."""

import json

import pytest

from hgf.conversation.from_transcript import read_transcript
from hgf.conversation.options import ReadOptions
from hgf.errors import UserError
from hgf.files.text import read_lines
from tests.transcripts.test_cases import CASES, read_turns
from tests.transcripts.word_files import write_word_file

A, B = "It broke again.", "Buy a new one."
NAMED, UNNAMED = [(1, "Ann Lee", A), (64, "Bo", B)], [(1, "", A), (64, "", B)]
UNTIMED = [(None, "Ann Lee", A), (None, "Bo", B)]
NOTICE = "This editable transcript was computer generated and might contain errors."
TEAMS = f"Kettle-Meeting Recording\nJuly 2, 2026, 1:47PM\n1m 9s\n\nBo started transcription\n\nAnn Lee   0:01\nIt broke\nagain.\n\nBo   1:04\n{B}\n\nBo stopped transcription"  # noqa: E501


def words(*entries, keys):
    return [dict(zip(keys.split(), entry, strict=True)) for entry in entries]


SPOKEN = [("It", 1, 2, 1), ("broke", 2, 3, 1), ("again.", 3, 4, 1), ("Oh.", 64, 65, 2)]
SPOKEN_TURNS = [(1, "1", A), (64, "2", "Oh.")]
GOOGLE = words(*SPOKEN, keys="word startTime endTime speakerTag")
FORMS = {
    "stamped.txt": (f"Our call\n\n[00:00:01] Ann Lee: {A}\n[00:01:04] Bo: {B}", NAMED),
    "ranges.txt": (f"[00:01 - 00:03] Ann Lee: {A}\n[01:04 - 01:06] Bo: {B}", NAMED),
    "chat-log.txt": (f"00:00:01\tAnn Lee:\t{A}\n00:01:04\tBo:\t{B}", NAMED),
    "bold.md": (f"# Call\n\n**[00:01] Ann Lee:** {A}\n\n- [01:04] **Bo**: {B}", NAMED),
    "word-transcribe.txt": (f"00:00:01 Ann Lee\n{A}\n00:01:04 Bo\n{B}", NAMED),
    "rev.txt": (f"Ann Lee (00:01):\n{A}\n\nBo (01:04): {B}", NAMED),
    "teams.txt": (TEAMS, NAMED),
    "teams.md": (f"**  \nAnn Lee** 0:01  \n{A}\n\n<!-- image -->\n**Bo** 1:04\n{B}", NAMED),
    "otter-summary.txt": (
        f"Jun 2 3:04PM • 1:09\nSUMMARY KEYWORDS\nkettle\n\nAnn Lee  00:01\n{A}\nBo  01:04\n{B}",
        NAMED,
    ),
    "otter-unknown.txt": (f"Unknown Speaker  0:01  \n{A}\n\nUnknown Speaker  1:04  \n{B}", UNNAMED),
    "otter-no-names.txt": (
        f"0:01  \n{A}\n\n1:04  \n{B}\n\nTranscribed by https://otter.ai",
        UNNAMED,
    ),
    "time-in-words.txt": (
        "Ann Lee  0:01\nSee you at 10:30\n\nBo  1:04\nAt 10:30\n",
        [(1, "Ann Lee", "See you at 10:30"), (64, "Bo", "At 10:30")],
    ),
    "gemini.md": (
        "### Summary\n\nNext: a kettle ([00:01:04](#00:01:04))\n\n### 00:00:01 {#00:00:01}\n\n"
        f"**Ann Lee:** {A}  \n### **00:01:04**\n\n**Bo:** {B}\n\n"
        f"### **Transcription ended after 00:01:09**\n\n*{NOTICE}*",
        NAMED,
    ),
    "meet-older.txt": (
        f"Attendees\nAnn Lee, Bo\nTranscript\n{NOTICE}\nAnn Lee: {A}\n00:01:04\nBo: {B}\n"
        "Meeting ended after 00:01:09 👋",
        [(0, "Ann Lee", A), NAMED[1]],
    ),
    "zoom-midnight.txt": (
        f"[Ann Lee] 23:59:30\n{A}\n\n[Bo] 00:00:34\n{B}",
        [(0, "Ann Lee", A), NAMED[1]],
    ),
    "zoom-runs.txt": (
        f"Bo\n00:01\nIt broke\nagain\n00:03\nOh\nuser avatar\nAnn Lee\n00:04\nYes\nBo\n01:04\n{B}",
        [(1, "Bo", "It broke again"), (3, "Bo", "Oh"), (4, "Ann Lee", "Yes"), NAMED[1]],
    ),
    "panel.txt": (f"Intro\n0:01\n{A}\n0:09\n[Music]\n1:04\n{B}", UNNAMED),
    "panel-inline.txt": (f"0:01 {A}\n1:04 {B}", UNNAMED),
    "panel-spoken.txt": (
        f"Transcript\n0:011 second{A}\nChapter 2: Tea\n1:041 minute, 4 seconds{B}",
        UNNAMED,
    ),
    "panel-spoken-apart.txt": (f"0:01\n1 second\n{A}\n1:04\n1 minute, 4 seconds\n{B}", UNNAMED),
    "console.txt": (
        f"whisper_init: loading\n\n[00:01.000 --> 00:03.000]  {A}\n[00:03.000 --> 00:09.000]  "
        f"[BLANK_AUDIO]\n[64.00s -> 66.00s] {B}\n\nwhisper_print_timings: 9 ms",
        UNNAMED,
    ),
    "sdh.srt": (
        f"1\n00:00:01,000 --> 00:00:03,000\n[Ann Lee]\n(sighs) {A}\n\n2\n"
        f"00:01:04,000 --> 00:01:06,000\n-[THUNDER RUMBLING]\n-Bo (whispering): {B} [Laughter]",
        NAMED,
    ),
    "a.ass": (
        "[Script Info]\nScriptType: v4.00+\n[Events]\n"
        f"Dialogue: 0,0:00:01.00,0:00:03.00,Default,Ann Lee,0,0,0,,{{\\i1}}It broke\\Nagain.\n"
        f"Dialogue: 0,0:01:04.00,0:01:06.00,Default,Bo,0,0,0,,{B}",
        NAMED,
    ),
    "a.ttml": (
        '<tt xmlns="http://www.w3.org/ns/ttml"><body><div>'
        f'<p begin="00:00:01.000" end="00:00:03.000">{A}</p>'
        f'<p begin="00:01:04.000" end="00:01:06.000">{B}</p></div></body></tt>',
        UNNAMED,
    ),
    "a.smi": (
        f"<SAMI><BODY><SYNC Start=1000><P>{A}\n<SYNC Start=64000><P>{B}\n</BODY></SAMI>",
        UNNAMED,
    ),
    "a.stm": (
        ";; A comment\ncall 1 A 1.0 3.0 <o,f0> it { broke / broked } (again)\n"
        "call 1 gap 3.0 64.0 ignore_time_segment_in_scoring\ncall 2 B 64.0 66.0 oh",
        [(1, "A", "it broke again"), (64, "B", "oh")],
    ),
    "a.cha": (
        "@UTF8\n@Begin\n*ANN:\t&-um it (.) broke [!] &=sighs\n\t(a)gain . \x151000_3000\x15\n"
        "%mor:\tpro|it\n*BO:\txxx . \x153000_4000\x15\n*BO:\t+< tea+pot@c +... \x1564000_66000\x15",
        [(1, "ANN", "um it broke again."), (64, "BO", "tea pot...")],
    ),
    "aligned.TextGrid": (
        'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n9\n<exists>\n2\n'
        '"IntervalTier"\n"Bo - words"\n0\n9\n3\n0\n1\n"sil"\n1\n2\n"oh"\n2\n9\n"no"\n'
        '"IntervalTier"\n"Bo - phones"\n0\n9\n1\n0\n9\n"OW1"\n',
        [(1, "Bo", "oh no")],
    ),
    "json3.json": (
        {
            "events": [
                {"tStartMs": 0},
                {"tStartMs": 1000, "dDurationMs": 900, "segs": [{"utf8": A}]},
            ]
        },
        UNNAMED[:1],
    ),
    "deepgram-words.json": (
        {
            "results": {
                "channels": [
                    {"alternatives": [{"words": words(*SPOKEN, keys="word start end speaker")}]}
                ]
            }
        },
        SPOKEN_TURNS,
    ),
    "assemblyai-words.json": (
        {
            "words": words(
                *((w, a * 1000, b * 1000, s) for w, a, b, s in SPOKEN),
                keys="text start end speaker",
            )
        },
        SPOKEN_TURNS,
    ),
    "google-repeats.json": (
        {
            "results": [
                {"alternatives": [{"transcript": A, "words": GOOGLE[:3]}]},
                {"alternatives": [{"words": GOOGLE}]},
            ]
        },
        SPOKEN_TURNS,
    ),
    "prices.txt": (
        "Ann: 1.50, 2.50\nBo: 10:30\nAnn: 4.5 - 5.5",
        [(None, "Ann", "1.50, 2.50"), (None, "Bo", "10:30"), (None, "Ann", "4.5 - 5.5")],
    ),
    "title.txt": (f"Our call\nDate: 1 May\n\nAnn Lee: {A}\nBo: {B}", UNTIMED),
    "brackets.txt": (f"[Ann Lee] {A}\n[Bo] {B}", UNTIMED),
    "tabs.txt": (f"Ann Lee\t{A}\nBo\t{B}", UNTIMED),
    "paragraphs.txt": (f"Ann Lee:\nIt broke\nagain.\n\nBo:\n{B}", UNTIMED),
    "name-lines.txt": (f"Ann Lee\n{A}\n\nBo\n{B}\n\n" * 2, UNTIMED * 2),
    "late-stamp.txt": (f"Bo: {A}\n[01:04]\nBo: {B}", [(0, "Bo", A), NAMED[1]]),
    "chevrons.vtt": (
        "WEBVTT\n\n00:00.000 --> 00:02.000\n&gt;&gt; Yes? &gt;&gt; Sure",
        [(0, "", "Yes?"), (1, "", "Sure")],
    ),
    "whole-seconds.json": (words((1, 4, A), (64, 66, B), keys="start end text"), UNNAMED),
}


def starts(turns):
    return [(turn.start, turn.speaker, turn.text) for turn in turns]


@pytest.mark.parametrize("name", FORMS)
def test_each_form(tmp_path, name):
    content, expected = FORMS[name]
    (tmp_path / name).write_text(
        content if isinstance(content, str) else json.dumps(content), "utf-8"
    )
    assert starts(read_turns(tmp_path / name)) == expected


def test_a_word_file(tmp_path):
    runs = "<w:br/>".join(f"<w:t>{line}</w:t>" for line in TEAMS.split("\n"))
    write_word_file(tmp_path / "a.docx", f"<w:p><w:r>{runs}</w:r></w:p>")
    assert starts(read_turns(tmp_path / "a.docx")) == NAMED


def test_captions_that_linger_end_where_the_next_starts(tmp_path):
    cues = (f"0:00:{n:02}.000,0:00:{n + 2:02}.000\nline {n}\n" for n in range(12))
    (tmp_path / "a.sbv").write_text("\n".join(cues))
    assert [turn.end for turn in read_turns(tmp_path / "a.sbv")] == [*range(1, 12), 13]


def test_only_a_guessed_encoding_gets_a_note_and_it_can_be_overridden(tmp_path, capsys):
    read_turns(CASES / "talk.srt")
    assert not capsys.readouterr().err
    path = tmp_path / "a.txt"
    path.write_bytes("Оля: Привет, как дела?".encode("cp1251"))
    assert read_turns(path)[0].speaker == "Оля"
    assert "was read as cp1251" in capsys.readouterr().err
    assert read_turns(path, "latin-1")[0].speaker == "Îëÿ"
    for encoding, message in (("utf-8", "is not text in utf-8"), ("klingon", "not an encoding")):
        with pytest.raises(UserError, match=message):
            read_lines(path, encoding)


@pytest.mark.parametrize(("name", "text"), [("a.txt", "Ann: So\x85"), ("a.csv", "text\nSo\x85")])
def test_a_final_ellipsis_from_cp1252_is_repaired(tmp_path, name, text):
    (path := tmp_path / name).write_text(text, "utf-8")
    turns = read_transcript(path, ReadOptions()).turns
    assert turns[0].text == "So…"


def test_records_keep_their_ids_and_other_columns_but_no_escape_codes():
    red = "\x1b[31m"
    record = {
        "utterance": 7,
        "speaker": f"{red}Ann",
        "text": A,
        "emotion": f"{red}joy",
        "note": None,
    }
    [turn] = read_transcript([record], ReadOptions()).turns
    assert (turn.speaker, turn.id, turn.columns) == (
        "Ann",
        "7",
        {"input_emotion": "joy", "note": ""},
    )
    with pytest.raises(UserError, match="row 1: start is") as refusal:
        read_transcript([record | {"start": red, "end": 1}], ReadOptions())
    assert "\x1b" not in str(refusal.value)
