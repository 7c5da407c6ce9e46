import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hgf.corpora.readers.table import read_table
from hgf.corpora.splitting import hold_out
from hgf.data.schema import Clip, Utterance
from hgf.errors import UserError
from hgf.files.cells import parse_box, parse_time

ROWS = [
    ["dialogue", "speaker", "text", "media", "start", "end", "label", "split", "gender"],
    [
        "007",
        "Zoë",
        'She said "no", twice; it’s fine',
        "clips/a.wav",
        "1.5",
        "62.25",
        "joy",
        "train",
        "F",
    ],
    ["b", "None", "NA", "", "", "", "", "dev", "unknown"],
]
CLIP = Clip("clips/a.wav", 1.5, 62.25)
EXPECTED = [
    Utterance("train", "007", "0", "Zoë", ROWS[1][2], "joy", "female", CLIP, CLIP),
    Utterance("dev", "b", "0", "None", "NA"),
]


def as_csv(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "utterances.csv").write_bytes(text.encode(encoding))
    return read_table(tmp_path).utterances


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t")
def test_any_encoding_and_separator(tmp_path, encoding, separator):
    assert read(tmp_path, as_csv(delimiter=separator), encoding) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "My corpus, 2nd draft\n\n" + as_csv(),
        "sep=;\n" + as_csv(delimiter=";").replace("1.5", "1,5"),
        as_csv().replace("\r\n", "\r\n,,,\r\n\r\n"),
        as_csv().replace("\r\n", "\r"),
        as_csv(quoting=csv.QUOTE_ALL),
        as_csv([[f" {name.upper()} " for name in ROWS[0]], *ROWS[1:]]),
        as_csv([*ROWS[:2], ROWS[0], ROWS[2]]),
        as_csv().replace("62.25", "0:01:02.250").replace("clips/", "clips\\"),
        as_csv().replace("1.5", "15E-01").replace(",F", ",Female.").replace("NA", "NA\0"),
        as_csv().replace("007", "\uff1007").replace("Zoë", "ZoÃ«"),
        as_csv().replace("joy", "Joy ").replace("dev", "Validation"),
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


def test_a_workbook_with_typed_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["A title"], *ROWS]:
        sheet.append(row)
    sheet["E3"], sheet["F3"] = 1.5, datetime.time(0, 1, 2, 250_000)
    book.save(tmp_path / "utterances.xlsx")
    assert read_table(tmp_path).utterances == EXPECTED


def test_a_formula_with_no_result_is_a_fault_only_where_it_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row, notes in zip(ROWS, ("notes", "#N/A", "=A1"), strict=True):
        book.active.append([*row, notes])
    book.save(tmp_path / "utterances.xlsx")
    assert read_table(tmp_path).utterances == EXPECTED
    book.active["C3"] = "=what?"
    book.save(tmp_path / "utterances.xlsx")
    with pytest.raises(UserError, match=r"row 3: text is '=what\?', a formula with no result"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("speaker", "who", "no column 'speaker'. Its columns are dialogue, who, text"),
        ("start", "Start Time", "column 'start_time' but no 'start'"),
        ("media", "Audio", "column 'audio' but no 'media'"),
        ("media", "audio_clip", "row 2: start and end cut media"),
        ("gender", "label", "two columns named 'label'"),
        ("1.5", "soon", "row 2: start is 'soon'"),
        ("1.5", "70", "row 2: end .* is before start"),
        ("1.5", "", "row 2: start and end go together"),
        ("NA,", "NA,clips/a.wav", "row 3: start and end are empty"),
        ("dev", "holdout", "row 3: split is 'holdout'"),
        ("dev", "", "row 3: split is empty"),
        ("None", "", "row 3: speaker is empty"),
        ("NA", "well, no", "row 3: it has more cells"),
        ("NA", '"well', "row 3: .* must end with"),
        ("clips/", "https://example.org/", "row 2: media is .* a URL"),
    ],
)
def test_a_mistake_names_its_place(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, as_csv().replace(old, new))


@given(st.integers(0, 36_000_000))
def test_both_spellings_of_time_agree(ms):
    clock = f"{ms // 3_600_000}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02},{ms % 1000:03}"
    assert parse_time(clock) == parse_time(str(ms / 1000)) == ms / 1000


@pytest.mark.parametrize("text", ["0.5 0 0.5 1", "0,5 0 0,5 1", "[0.5, 0, 0.5, 1]", "0.5,0,0.5,1"])
def test_boxes(text):
    assert parse_box(text) == (0.5, 0, 0.5, 1)


def test_a_box_in_pixels_is_refused():
    with pytest.raises(ValueError, match="fractions"):
        parse_box("120 40 200 200")


def test_dev_comes_out_of_train_never_test(tmp_path):
    rows = [[n, "A", "joy", "test" if n < 5 else "train"] for n in range(25)]
    found = read(tmp_path, as_csv([["dialogue", "speaker", "label", "split"], *rows]))
    assert [u.split for u in found[:5]] == ["test"] * 5
    assert sum(u.split == "dev" for u in found) == 2


@pytest.mark.parametrize(("casts", "speakers_apart"), [(10, True), (2, False)])
def test_a_chosen_split_keeps_dialogues_whole_and_speakers_apart_if_it_can(casts, speakers_apart):
    rows = [
        Utterance("train", str(n), side, f"{side}{n % casts}", label="joy")
        for n in range(40)
        for side in "ab"
    ]
    found = hold_out(rows, ["test", "dev"])
    assert [sum(u.split == split for u in found) for split in ("dev", "test")] == [8, 8]
    assert len({(u.dialogue, u.split) for u in found}) == 40
    assert (len({(u.speaker, u.split) for u in found}) == 2 * casts) == speakers_apart
