"""A conversation that is written in any format reads back the same."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio.textgrid import openTextgrid
from pympi.Elan import Eaf

from hgf.conversation.from_table import read_table_turns
from hgf.errors import UserError
from hgf.files.text import clean_text
from hgf.results.writing import WRITERS
from hgf.transcripts.readers import read_turns
from tests.reporting.answers import rows_of

PIECES = [
    "Ann:", "[sic]", "(aside)", "- ", ">>", "<i>", "&amp;", '"', "'", "=1", "-->", "10:30", "42",
    "NOTE", "♪", "Zoë", "你好", "🙂", ",", ";", "\\", "text", "words", "notes", " ", " ",
]  # fmt: skip
WORDS = (
    st.lists(st.sampled_from(PIECES) | st.characters(categories=("L", "N", "P", "S")), max_size=6)
    .map(lambda pieces: " ".join(clean_text("".join(pieces)).split()))
    .filter(lambda text: clean_text(text) == text)
)
MILLISECONDS = st.integers(0, 5000) | st.integers(0, 10**7)
TURNS = st.builds(
    lambda start, length, speaker, text: {
        "start": start / 1000,
        "end": (start + length) / 1000,
        "speaker": speaker,
        "text": text,
    },
    MILLISECONDS,
    st.integers(1, 60_000),
    st.sampled_from(["", "Ann", "Bo"]) | WORDS,
    WORDS.filter(bool),
)


def write(folder, suffix, turns):
    path = folder / f"a.{suffix}"
    path.write_text(WRITERS[suffix](rows_of(turns)), "utf-8")
    return path


@pytest.mark.parametrize("suffix", WRITERS)
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(turns=st.lists(TURNS, min_size=1, max_size=6))
def test_a_conversation_reads_back_the_same(tmp_path_factory, suffix, turns):
    path = write(tmp_path_factory.getbasetemp(), suffix, turns)
    found = read_table_turns(path, None)[0] if suffix == "csv" else read_turns(path)
    assert sorted((t.start, t.end, t.speaker, t.text) for t in found) == sorted(
        tuple(turn.values()) for turn in turns
    )


def test_elan_and_praat_files_open_in_their_libraries_with_no_overlap_in_a_tier(tmp_path):
    turns = [{"start": 0, "end": 3}, {"start": 1, "end": 2, "speaker": "Ann"}]
    names = ["Ann", "Ann - emotion", "Ann #2", "Ann #2 - emotion"]
    elan = Eaf(write(tmp_path, "eaf", turns))
    assert list(elan.get_tier_names()) == names
    assert elan.get_annotation_data_for_tier("Ann #2 - emotion") == [(1000, 2000, "joy")]
    grid = openTextgrid(write(tmp_path, "textgrid", turns), includeEmptyIntervals=False)
    assert list(grid.tierNames) == names
    assert [tuple(entry) for entry in grid.getTier("Ann - emotion").entries] == [(0, 3, "anger")]


@pytest.mark.parametrize("suffix", ["vtt", "eaf", "textgrid"])
def test_a_timed_format_has_no_turn_of_zero_length_and_needs_times(tmp_path, suffix):
    [turn] = read_turns(write(tmp_path, suffix, [{"start": 2, "end": 2.0002}]))
    assert (turn.start, turn.end) == (2, 2.001)
    with pytest.raises(UserError, match="needs one conversation with times"):
        write(tmp_path, suffix, [{"start": None, "end": None}])
