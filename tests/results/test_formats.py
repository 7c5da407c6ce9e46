"""A conversation that is written in any format reads back the same."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio.textgrid import openTextgrid
from pympi.Elan import Eaf

from hgf.errors import UserError
from hgf.files.text import clean_text
from hgf.results.reading import read_result
from hgf.results.result import records
from hgf.writing.file_formats import Format
from hgf.writing.saving import save_result
from tests.results.made_up import result_of

TIMED = [Format.vtt, Format.eaf, Format.textgrid]
PIECES = [
    "Ann:", "[sic]", "(aside)", "- ", ">>", "<i>", "&amp;", '"', "'", "=1", "-->", "10:30", "42",
    "NOTE", "♪", "Zoë", "你好", "🙂", ",", ";", "\\", "text", "words", "notes",
    " #2", "item [1]", " ", " ",
]  # fmt: skip
WORDS = (
    st.lists(st.sampled_from(PIECES) | st.characters(categories=("L", "N", "P", "S")), max_size=6)
    .map(lambda pieces: " ".join(clean_text("".join(pieces)).split()))
    .filter(lambda text: clean_text(text) == text)
)
MILLISECONDS = st.integers(0, 5000) | st.integers(0, 10**7)
TURNS = st.builds(
    lambda start, length, **rest: {"start": start / 1000, "end": (start + length) / 1000, **rest},
    MILLISECONDS,
    st.integers(1, 60_000),
    speaker=st.sampled_from(["", "Ann", "Bo"]) | WORDS,
    text=WORDS,
    label=st.sampled_from(["", "joy"]) | WORDS,
    checked=st.sampled_from([None, True, False]),
    edited=st.sampled_from([(), ("speaker", "text")]),
    flags=st.sampled_from([(), ("no_face", "transcribed")]),
    language=st.sampled_from(["", "de"]),
    arousal=st.sampled_from([None, -0.25]),
)


def write(folder, form, rows, media=None):
    path = folder / f"a{form.suffix}"
    path.unlink(missing_ok=True)
    save_result(result_of(rows, media), form, path)
    return path


def by_id(result):
    return {row["utterance"]: row for row in records(result.rows())}


@pytest.mark.parametrize("form", [Format.csv, Format.json, *TIMED])
@settings(max_examples=30)
@given(rows=st.lists(TURNS, min_size=1, max_size=5))
def test_a_result_reads_back_whole(tmp_path_factory, form, rows):
    path = write(tmp_path_factory.getbasetemp(), form, rows)
    assert by_id(read_result(path)) == by_id(result_of(rows))


@pytest.mark.parametrize("form", [Format.csv, Format.json, *TIMED])
def test_a_saved_result_finds_its_recording_and_names_no_absolute_path(tmp_path, form):
    media = tmp_path / "calls/mon day.wav"
    path = write(tmp_path / "results", form, [{}], media)
    [turn] = read_result(path).conversation.turns
    assert Path(turn.audio.path).resolve() == media
    assert str(tmp_path) not in path.read_text()


@pytest.mark.parametrize("form", [Format.csv, *TIMED])
def test_an_emotion_that_is_typed_over_becomes_the_persons_label(tmp_path, form):
    path = write(tmp_path, form, [{"emotion": "anger"}])
    shown = {Format.csv: ".,anger,", Format.vtt: "[anger]", Format.eaf: ">anger<"}
    old = shown.get(form, 'text = "anger"')
    path.write_text(path.read_text().replace(old, old.replace("anger", "fear")))
    [(turn, answer)] = read_result(path)
    assert (turn.label, turn.checked, answer.emotion) == ("fear", True, "anger")


@pytest.mark.parametrize("form", TIMED)
def test_a_tables_other_columns_do_not_hide_in_a_timed_file(tmp_path, form):
    path = write(tmp_path, form, [{"columns": {"email": "ann@example.org"}}])
    assert "example.org" not in path.read_text()


def test_elan_and_praat_files_open_in_their_libraries_with_no_overlap_in_a_tier(tmp_path):
    rows = [{"start": 0, "end": 3}, {"start": 1, "end": 2, "speaker": "Ann", "flags": ("no_face",)}]
    kinds = ["", " - emotion", " - label", " - flags", " - hgf"]
    names = [lane + kind for lane in ("Ann", "Ann #2") for kind in kinds]
    elan = Eaf(write(tmp_path, Format.eaf, rows, tmp_path / "call.wav"))
    assert list(elan.get_tier_names()) == names
    assert elan.get_annotation_data_for_tier("Ann #2 - emotion") == [(1000, 2000, "joy")]
    assert elan.get_annotation_data_for_tier("Ann #2 - flags") == [(1000, 2000, "no_face")]
    assert elan.get_linked_files()[0]["RELATIVE_MEDIA_URL"] == "./call.wav"
    grid = openTextgrid(write(tmp_path, Format.textgrid, rows), includeEmptyIntervals=False)
    assert list(grid.tierNames) == names
    assert [tuple(entry) for entry in grid.getTier("Ann - emotion").entries] == [(0, 3, "anger")]


@pytest.mark.parametrize("form", TIMED)
def test_a_timed_format_has_no_turn_of_zero_length_and_needs_times(tmp_path, form):
    [(turn, _)] = read_result(write(tmp_path, form, [{"start": 2, "end": 2.0002}]))
    assert (turn.start, turn.end) == (2, 2.001)
    with pytest.raises(UserError, match="needs one conversation with times"):
        write(tmp_path, form, [{"start": None, "end": None}])
