"""A result that another program has saved again still tells a person's labels from guesses."""

import pandas as pd
import pytest

from hgf.errors import UserError
from hgf.results.reading import read_result
from hgf.writing.file_formats import Format
from hgf.writing.saving import save_result
from tests.results.made_up import result_of

ROWS = [{"emotion": "anger"}, {"emotion": "joy", "label": "fear", "checked": True}]


def saved(folder, form):
    path = folder / f"a{form.suffix}"
    save_result(result_of(ROWS), form, path)
    return path


def labels(path):
    return [(turn.trusted_label or "", answer.emotion) for turn, answer in read_result(path)]


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.rename(columns=str.upper),
        lambda table: table.rename(columns=lambda name: name.replace("_", " ").title()),
        lambda table: table.drop(columns="p_anger"),
    ],
    ids=["capitals", "words", "a probability deleted"],
)
def test_a_changed_header_makes_no_guess_a_label(tmp_path, change):
    path = saved(tmp_path, Format.csv)
    change(pd.read_csv(path)).to_csv(path, index=False)
    assert labels(path) == [("", "anger"), ("fear", "joy")]


@pytest.mark.parametrize(
    ("old", "new"),
    [("\n", " \n"), (" ", "\xa0"), ("WEBVTT", "WEBVTT - edited"), ("NOTE Each cue", "NOTE Mine")],
)
def test_subtitles_keep_a_persons_label_through_an_editor(tmp_path, old, new):
    path = saved(tmp_path, Format.vtt)
    path.write_text(path.read_text().replace(old, new), "utf-8")
    assert labels(path) == [("", "anger"), ("fear", "joy")]


def test_words_outside_any_cue_are_refused(tmp_path):
    path = saved(tmp_path, Format.vtt)
    path.write_text(path.read_text().replace(" number 0.", "\n\nnumber 0."))
    with pytest.raises(UserError, match=r"damaged: 'number 0\.' is in no cue"):
        read_result(path)
