"""A saved result is a corpus as it stands, and only a person's labels are its labels."""

from pathlib import Path

import pytest

from hgf.corpora.readers.table import read_table
from hgf.errors import UserError
from hgf.writing.file_formats import Format
from hgf.writing.saving import save_result
from tests.results.made_up import result_of

ROWS = [
    {"label": "fear", "checked": True, "edited": ("text",)},
    {"label": "joy", "checked": False},
    {"speaker": "", "language": "de"},
]


def saved(folder, rows, form=Format.csv, media=None):
    path = folder / "results" / f"call{form.suffix}"
    save_result(result_of(rows, media), form, path)
    return path


@pytest.mark.parametrize("form", [Format.csv, Format.json])
def test_a_result_is_a_corpus(tmp_path, form):
    corpus = read_table(saved(tmp_path, ROWS, form, tmp_path / "calls/call.wav"))
    assert [(u.dialogue, u.speaker, u.label) for u in corpus.utterances] == [
        ("call", "Ann", "fear"),
        ("call", "Bo", None),
        ("call", "", None),
    ]
    assert [finding.kind for finding in corpus.findings] == ["split_chosen"]
    clip = corpus.utterances[1].audio
    assert (Path(corpus.folder, clip.path).resolve(), clip.start) == (
        tmp_path / "calls/call.wav",
        2,
    )


def test_each_recording_in_a_joined_result_has_its_own_dialogues(tmp_path):
    rows = [{"recording": name, "dialogue": "1", "id": "0"} for name in ("jan", "feb")]
    assert [u.dialogue for u in read_table(saved(tmp_path, rows)).utterances] == ["jan/1", "feb/1"]


def test_the_models_emotion_is_never_the_label_unless_a_person_typed_over_it(tmp_path):
    path = saved(tmp_path, [{"emotion": "anger"}, {"emotion": "joy"}])
    path.write_text(path.read_text().replace(".,anger,", ".,fear,").replace(",label,", ",mine,"))
    assert [u.label for u in read_table(path).utterances] == ["fear", None]
    with pytest.raises(UserError, match="'emotion' is the model's guess"):
        read_table(path, columns={"label": ["emotion"]})


def test_unchecked_rows_are_context_in_any_table(tmp_path, capsys):
    rows = "".join(f"1,A,joy,{checked}\n" for checked in ("yes", "No", "", "FALSE"))
    (tmp_path / "a.csv").write_text(f"dialogue,speaker,label,checked\n{rows}")
    corpus = read_table(tmp_path / "a.csv")
    assert [u.label for u in corpus.utterances] == ["joy", None, "joy", None]
    assert "2 labels say checked=no" in capsys.readouterr().err


def test_a_result_that_is_no_table_says_how_to_make_one(tmp_path):
    with pytest.raises(UserError, match=r"hgf predict .*call\.vtt -o labelled\.csv"):
        read_table(saved(tmp_path, ROWS, Format.vtt))
