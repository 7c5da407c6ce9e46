"""Predicting again keeps a person's work with its turns, or keeps the earlier file."""

import pandas as pd
import pytest

from tests.inference.conversations import BUNDLE

LINES = [
    "Ann: The kettle is broken again.",
    "Bo: Then we will buy a new one.",
    "Ann: Yes.",
    "Bo: But the shop on the corner has closed for good.",
    "Ann: Yes.",
]


@pytest.fixture
def predict(hgf, tmp_path):
    def run(lines):
        (tmp_path / "talk.txt").write_text("\n".join(lines))
        hgf("predict", "talk.txt", "--model", BUNDLE, "-o", "talk.csv")
        return pd.read_csv(tmp_path / "talk.csv", dtype=str, keep_default_na=False)

    return run


def backups(folder):
    return [path.name for path in folder.glob("*.old*")]


def test_labels_follow_their_turns_through_a_mended_transcript(predict, tmp_path):
    rows = predict(LINES)
    rows.loc[[1, 4], ["label", "checked"]] = [["joy", "yes"], ["resigned", "yes"]]
    rows["comment"] = ["", "", "", "ask them", ""]
    rows.to_csv(tmp_path / "talk.csv", index=False)
    mended = ["Bo: Good morning to you.", LINES[0], "Bo: Then we shall buy a new one.", *LINES[2:]]
    again = predict(mended)
    assert again["label"].tolist() == ["", "", "joy", "", "", "resigned"]
    assert again["utterance"].tolist() == ["5", "0", "1", "2", "3", "4"]
    assert again["comment"][4] == "ask them"


def test_mended_and_split_turns_are_labelled_as_the_person_left_them(predict, tmp_path):
    rows = predict(LINES).assign(edited="")
    rows.loc[0, ["speaker", "edited"]] = ["Cy", "speaker"]
    rows.loc[3, ["text", "edited"]] = ["But the shop on the corner", "text"]
    rest = rows.loc[[3]].assign(text="has closed for good!", utterance="3.1")
    rows = pd.concat([rows[:4], rest, rows[4:]], ignore_index=True)
    rows.to_csv(tmp_path / "talk.csv", index=False)
    again = predict(LINES)
    kept = ["speaker", "text", "utterance", "edited"]
    assert again[kept].equals(rows[kept])
    assert again["p_joy"][4] != again["p_joy"][3]
    assert not backups(tmp_path)


def test_a_label_that_cannot_be_placed_is_kept_in_a_copy(predict, tmp_path, capsys):
    rows = predict(LINES)
    rows.loc[2, "label"] = "joy"
    rows.to_csv(tmp_path / "talk.csv", index=False)
    saved = (tmp_path / "talk.csv").read_bytes()
    again = predict(["Cy: Is the ferry late?", "Di: Yes.", "Cy: Then I will walk."])
    assert set(again["label"]) == {""}
    assert (tmp_path / "talk.csv.old1").read_bytes() == saved


@pytest.mark.parametrize(("column", "cell"), [("speaker", "Cy"), ("start", "soon")])
def test_an_unmarked_or_unreadable_edit_is_kept_in_a_copy(predict, tmp_path, column, cell):
    rows = predict(LINES)
    rows.loc[0, column] = cell
    rows.to_csv(tmp_path / "talk.csv", index=False)
    predict(LINES)
    assert pd.read_csv(tmp_path / "talk.csv.old1")[column][0] == cell


def test_a_result_that_nobody_touched_is_simply_replaced(predict, tmp_path):
    for lines in (LINES, LINES, ["Cy: Is the ferry late?", "Di: Yes."]):
        assert len(predict(lines)) == len(lines)
    assert not backups(tmp_path)
