import pandas as pd
import pytest

from hgf.errors import UserError
from hgf.studies.outside import read_predictions

OURS = pd.DataFrame(
    [
        (split, "007", turn, seed, label, "joy")
        for seed in (0, 1)
        for split, turn, label in [
            ("dev", "0", "joy"),
            ("test", "0", "anger"),
            ("test", "1", "joy"),
        ]
    ],
    columns=["split", "dialogue", "utterance", "seed", "label", "predicted"],
)
THEIRS = "Dialogue;Utterance;Predicted;label\n007;1;Joy;anger\n007;0;JOY;joy\n008;0;other;joy\n"


def labelled(tmp_path, text):
    (tmp_path / "theirs.csv").write_text(text)
    return read_predictions(tmp_path / "theirs.csv").labelled(OURS)


def test_their_answers_are_scored_on_our_rows_with_our_labels(tmp_path):
    assert labelled(tmp_path, THEIRS).to_numpy().tolist() == [
        ["test", "007", "0", "anger", 0, "joy"],
        ["test", "007", "1", "joy", 0, "joy"],
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("007;0", "7;0", "lacks 1 of 2 predictions, such as test dialogue 007, utterance 0"),
        ("007;0", "007;1", "row 3: This utterance is here twice"),
        ("JOY", "3", "predicts '3', which is not one of this corpus's labels: anger, joy"),
        ("JOY", "", "row 3: predicted is empty"),
        ("Predicted", "Answer", "predicted"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        labelled(tmp_path, THEIRS.replace(old, new))
