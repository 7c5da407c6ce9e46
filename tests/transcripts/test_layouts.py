"""One conversation, laid out in many ways, is read with its words and speakers or is refused."""

import csv
import json
import random
import re
import shlex
import textwrap
from itertools import groupby

import pytest

from hgf.errors import UserError
from tests.transcripts.test_cases import read_turns
from tests.transcripts.word_files import paragraph, table, write_word_file

CASTS = [
    ["Ann", "Bo"],
    ["Mira Oxley", "Tobin Vale", "Zoë van Dijk"],
    ["INTERVIEWER", "RESPONDENT"],
    ["SPEAKER_00", "SPEAKER_01", "SPEAKER_02"],
    ["Speaker 1", "Speaker 2"],
    ["customer", "agent"],
    ["Q", "A"],
    ["Dr. Li", "Participant 4"],
]
SENTENCES = [
    "The kettle is broken again.",
    "Yes.",
    "Why?",
    "I was really not happy about it, because we had only just had it mended.",
    "Here is the thing: nobody ever told me.",
    "We met at 10:30 on Monday in New York.",
    "It cost 4.50, which is too much!",
    'She said "never again" and left.',
    "Ask Ann about it.",
    "Well - it was late.",
    "Then we will buy a new one from Harbour Lights on the High Street.",
    "Look: a bird.",
    "Oh no.",
]
TITLES = [
    [],
    [],
    ["Kitchen"],
    ["Interview with Ann", ""],
    ["Interview 4", "Date: 1 May 2026", "Location: Leeds", ""],
    ["# Our call", ""],
]
# The layouts that the manual lists, which must be read
KNOWN = [
    "{name}: {words}",
    "{name}:\n{words}",
    "**{name}:** {words}",
    "[{name}] {words}",
    "{name}\t{words}",
    "{name}\n{words}",
    "[{clock}] {name}: {words}",
    "{name}: [{clock}] {words}",
    "{name}  {short}\n{words}",
    "{name} ({clock}):\n{words}",
    "{name}    {clock}    {words}",
    "{name}\n{clock}\n{words}",
    "{name}\n[{clock}] - {words}",
    "{clock} {name}\n{words}",
    "{clock}\n{name}: {words}",
    "3/14/24, 9:{minute} PM - {name}: {words}",
    "{name}: {words} #{clock}-0#",
    "10:{minute}:07 From {name} to Everyone:\n\t{words}",
]
UNKNOWN = [
    "{name} - {words}",
    "<{name}> {words}",
    "{name} | {words}",
    "{name}> {words}",
    "{name}. {words}",
    "{name}; {words}",
    "{name} {words}",
    '{name} said "{words}"',
    "{number}. {name}: {words}",
    "{words} ({name})",
    "{words} — {name}",
    "{words}\n{name}",
    "{name}: {words} ({short})",
    "{name} @ {clock}\n{words}",
    "{name}  9:{minute} PM\n{words}",
    "[9:{minute} PM] {name}: {words}",
    "{clock} | {name} | {words}",
    "| {name} | {words} |",
    "Speaker: {name}\nText: {words}",
    "== {name} ==\n{words}",
    "{number}.5 {name} {words}",
    "{name} — Today at 9:{minute} PM\n{words}",
    "[{name}] [PM 9:{minute}] {words}",
    "@{short} - {name}\n{words}",
    "{short} - {name}\n  {words}",
    "10:{minute}:07 From  {name}  to  Everyone: {words}",
    "{name} | {short}\n{words}",
    "{clock}:12 - {clock}:20\n{name}\n{words}",
]
HEADERS = [
    ("speaker", "text"),
    ("Role", "Content"),
    ("author", "message"),
    ("Wer", "Aussage"),
    ("Person", "Said"),
]
SEEDS = range(40)


def conversation(chance):
    """Everybody speaks twice or more, and never twice running."""
    cast = chance.choice(CASTS)
    count = chance.randint(2 * len(cast), 14)
    said = [" ".join(chance.sample(SENTENCES, chance.randint(1, 3))) for _ in range(count)]
    return [(cast[number % len(cast)], words) for number, words in enumerate(said)]


def typed(turns, layout, chance):
    width = chance.choice([None, None, 40, 55, 72])
    indent = chance.choice(["", "", "    "])
    gap = chance.choice([[], [""]])
    lines = list(chance.choice(TITLES))
    for number, (name, words) in enumerate(turns, start=1):
        times = {"clock": f"00:{number:02}:05", "short": f"{number}:05", "minute": f"{number:02}"}
        for line in layout.format(name=name, words=words, number=number, **times).split("\n"):
            wrap = {"subsequent_indent": indent, "expand_tabs": False, "replace_whitespace": False}
            lines += textwrap.wrap(line, width, break_on_hyphens=False, **wrap) if width else [line]
        lines += gap
    return "\n".join(lines)


def gist(pairs):
    """Each speaker's words in turn, without the marks that a layout may add or take."""
    runs = groupby(pairs, key=lambda pair: pair[0])
    return [(name, re.findall(r"\w+", " ".join(w for _, w in run))) for name, run in runs]


def gist_of(turns):
    return gist((turn.speaker, turn.text) for turn in turns)


@pytest.mark.parametrize("layout", KNOWN + UNKNOWN)
def test_typed_text_is_read_right_or_refused(tmp_path, layout):
    for seed in SEEDS:
        chance = random.Random(f"{layout} {seed}")
        turns = conversation(chance)
        text = typed(turns, layout, chance)
        if seed % 5:
            path = tmp_path / "a.txt"
            path.write_text(text, "utf-8")
        else:
            path = tmp_path / "a.docx"
            write_word_file(path, "".join(map(paragraph, text.split("\n"))))
        try:
            found = read_turns(path, "utf-8")
        except UserError as error:
            assert layout in UNKNOWN, f"{error}\n{text}"
            assert re.search(r"line \d+: .*'.+'", str(error))
        else:
            assert gist_of(found) == gist(turns), text


def write_table(path, header, turns, chance):
    rows = [list(header), *map(list, turns)]
    if chance.random() < 0.5:
        rows = [[str(n) if n else "No", *row] for n, row in enumerate(rows)]
    if chance.random() < 0.5:
        rows = [row[::-1] for row in rows]
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    title = chance.choice(["", "Interview 4", "Transcript"])
    if path.suffix == ".docx":
        write_word_file(path, paragraph(title) + table(rows))
    elif path.suffix == ".csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=chance.choice(",;\t")).writerows([[title], *rows])
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, records)))
    else:
        path.write_text(json.dumps(chance.choice([records, {"a": {"title": title, "b": records}}])))


def options_in(error):
    words = shlex.split(str(error).splitlines()[-1].partition("with ")[2])
    return dict(word.split("=") for word in words[1::2])


@pytest.mark.parametrize("suffix", [".csv", ".docx", ".json", ".jsonl"])
@pytest.mark.parametrize("header", HEADERS)
def test_a_table_is_read_as_it_is_or_with_the_options_in_its_refusal(tmp_path, header, suffix):
    for seed in SEEDS:
        chance = random.Random(f"{header} {suffix} {seed}")
        turns = conversation(chance)
        path = tmp_path / f"a{suffix}"
        write_table(path, header, turns, chance)
        try:
            found = read_turns(path, "utf-8")
        except UserError as error:
            assert header not in HEADERS[:3], error
            found = read_turns(path, "utf-8", **options_in(error))
        assert gist_of(found) == gist(turns), seed
