"""Tables as they are published: other names for columns, and a file or sheet for each split."""

import csv
import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from hgf.corpora.export import as_table
from hgf.corpora.readers.table import corpus_of, read_table
from hgf.data.schema import Clip
from hgf.errors import UserError
from hgf.files.sheets import read_rows, rows_of

THEIRS = "Show,Scene,Who,Line,Folder,File,Mood\n1,2,Ann,Hi there.,wav,a.wav,Joy\n"
OPTIONS = ["--column=dialogue=Show+Scene", "--column=speaker=Who"]


def exported(hgf, root, *options):
    return list(csv.DictReader(io.StringIO(hgf("export", "table", root, *options))))


def test_columns_are_joined_as_their_kind_needs(hgf, tmp_path):
    (tmp_path / "t.csv").write_text(THEIRS)
    more = ["text=who+line", "media=Folder+File", "label=mood", "group=Who"]
    [row] = exported(hgf, "t.csv", *OPTIONS, *(f"--column={option}" for option in more))
    assert [row[name] for name in ("dialogue", "speaker", "text", "label", "group", "media")] == [
        *("1-2", "Ann", "Ann Hi there.", "joy", "ann"),
        (tmp_path / "wav/a.wav").as_posix(),
    ]


def test_a_column_that_only_looks_like_ours_can_be_waved_through(hgf, tmp_path):
    (tmp_path / "t.csv").write_text(THEIRS)
    assert "a column 'file' but no 'media'" in hgf("export", "table", "t.csv", *OPTIONS)
    assert exported(hgf, "t.csv", *OPTIONS, "--column", "media=")[0]["media"] == ""


def test_a_column_that_makes_an_id_keeps_its_own_use(tmp_path):
    rows = rows_of([{"speaker": "Ann", "media": "a.wav"}])
    [row] = corpus_of(rows, tmp_path, {"dialogue": ["media"]}).utterances
    assert (row.dialogue, row.audio) == ("a.wav", Clip("a.wav"))


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("text=Lines", "has no column 'Lines'. Its columns are Show, Scene, Who, Line,"),
        ("Line=text", "Our column comes first"),
        ("text", "has no '='"),
        ("speaker=Line", "gives speaker twice"),
    ],
)
def test_a_wrong_option_says_what_would_do(hgf, tmp_path, option, message):
    (tmp_path / "t.csv").write_text("A title\n" + THEIRS + THEIRS.splitlines()[1])
    assert message in hgf("audit", "table", "t.csv", *OPTIONS, "--column", option)


def test_joined_ids_never_merge_two_dialogues(tmp_path):
    rows = rows_of([{"a": "1-2", "b": 3, "speaker": "A"}, {"a": 1, "b": "2-3", "speaker": "A"}])
    with pytest.raises(UserError, match="row 2: two dialogues would be named 1-2-3"):
        corpus_of(rows, tmp_path, {"dialogue": ["a", "b"]})


def test_a_folder_of_tables_named_for_their_splits_is_one_corpus(tmp_path):
    for name in ("x_train_final.csv", "ValidSet.tsv", "TEST.csv", "~$TEST.xlsx", "latest.csv"):
        (tmp_path / name).write_text(f"scene,speaker,text\n1,A,{name}\n")
    corpus = read_table(tmp_path, columns={"dialogue": ["scene"]})
    assert [(u.key, u.text) for u in corpus.utterances] == [
        ("train/1/0", "x_train_final.csv"),
        ("dev/1/0", "ValidSet.tsv"),
        ("test/1/0", "TEST.csv"),
    ]
    assert [finding.message for finding in corpus.findings] == ["latest.csv names no split."]
    (tmp_path / "train_old.csv").touch()
    with pytest.raises(UserError, match=r"train_old\.csv.* one table for each split"):
        read_table(tmp_path)


def test_several_sheets_that_name_no_splits_are_refused(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Monday")):
        sheet.append(["dialogue", None, None, "speaker"])
        sheet.append([1, None, None, "A"])
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(UserError, match="a table on each of the sheets Sheet, Monday"):
        read_rows(tmp_path / "t.xlsx", ["dialogue", "speaker"])


def test_an_encoding_can_be_named(hgf, tmp_path):
    (tmp_path / "t.csv").write_bytes("dialogue,speaker,text\n1,A,Žluť\n".encode("iso8859-2"))
    assert exported(hgf, "t.csv", "--encoding", "iso8859-2")[0]["text"] == "Žluť"


@pytest.mark.parametrize("code", ["\x1b[2J", "\x1b]0;title\x07", "\x9d"])
def test_no_escape_code_in_a_cell_reaches_the_terminal(hgf, tmp_path, code):
    header = f"dialogue,utterance,speaker,text,label,gender,media,group,x{code},split\n"
    (tmp_path / "t.csv").write_text(header + f"a{code}," * 9 + "train", "utf-8")
    (tmp_path / "bad.csv").write_text(header + f"a{code}," * 9 + code, "utf-8")
    printed = [
        hgf(verb, "table", name) for verb in ("audit", "export") for name in ("t.csv", "bad.csv")
    ]
    assert [text.startswith("error") for text in printed] == [False, True] * 2
    assert "".join(printed).replace("\n", "").isprintable()


def test_records_take_the_road_of_a_files_rows():
    table = pd.DataFrame(
        {
            "Dialogue": [1.0, 1.0],
            "speaker": [" Ann ", np.int64(7)],
            "text": ["Hi", pd.NA],
            "label": [2.0, np.nan],
            "media": [Path("/a.wav"), None],
            "start": pd.to_timedelta([1.5, None], "s"),
            "end": [np.float32(2.5), None],
            "face": [np.array([0, 0, 0.5, 1]), None],
            "split": "dev",
        }
    )
    corpus = corpus_of(rows_of(table.to_dict("records")), Path())
    assert [(u.key, u.speaker, u.text, u.label, u.video) for u in corpus.utterances] == [
        ("dev/1/0", "Ann", "Hi", "2", Clip("/a.wav", 1.5, 2.5, face=(0, 0, 0.5, 1))),
        ("dev/1/1", "7", "", None, None),
    ]
    assert corpus_of(rows_of(as_table(corpus).to_dict("records")), Path()) == corpus
