import json
import random
from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from tests.results.made_up import LABELS


@pytest.fixture
def agree(hgf):
    return lambda *people: json.loads(hgf("agree", *people, "--json"))


def labelled(*labels):
    return [{"label": label} for label in labels]


@pytest.mark.parametrize("people", [2, 4])
def test_kappa_and_alpha_equal_those_of_other_libraries(agree, save, people):
    chance = random.Random(people)
    truth = chance.choices(LABELS, [1, 2, 5], k=80)
    given = [
        [chance.choice([label, label, label, "", *LABELS]) for label in truth]
        for _ in range(people)
    ]
    files = [save(f"{n}.csv", labelled(*labels), "a call") for n, labels in enumerate(given)]
    pd.read_csv(files[0]).sample(frac=1, random_state=0).to_csv(files[0], index=False)
    found = agree(*files)

    table = pd.DataFrame(given).T.map(lambda label: LABELS.index(label) if label else np.nan)
    kappas = []
    for first in range(people):
        for second in range(first + 1, people):
            both = table[[first, second]].dropna()
            kappas.append(cohen_kappa_score(both[first], both[second]))
    assert [pair["kappa"] for pair in found["pairs"]] == pytest.approx(kappas)
    assert found["kappa"] == pytest.approx(np.mean(kappas))
    alpha = krippendorff.alpha(table.T.to_numpy(), level_of_measurement="nominal")
    assert found["alpha"] == pytest.approx(alpha)
    assert found["turns"] == (table.count(axis=1) > 1).sum()
    disputed = sorted(int(turn["utterance"]) for turn in found["disagreements"])
    assert disputed == table.index[table.nunique(axis=1) > 1].tolist()


def test_only_a_persons_labels_count(hgf, agree, save):
    guessed = {"label": "joy", "checked": False}
    save("ann.csv", [*labelled("Joy ", "anger", "joy"), guessed, {}], "a call")
    save("bo.html", [*labelled("joy", "anger", "anger"), guessed, {}], "a call")
    assert agree("ann.csv", "bo.html")["turns"] == 3
    assert hgf("agree", "ann.csv", "bo.html").endswith(
        "turn 2. Ann: Turn 2 of a call.\n    joy (ann.csv), anger (bo.html)\n"
    )
    save("model.csv", [guessed, {}], "a call")
    assert "model.csv holds no label of a person's" in hgf("agree", "ann.csv", "model.csv")


def test_one_label_throughout_has_no_kappa(agree, save):
    found = agree(*(save(name, labelled("joy", "joy"), "a call") for name in ("a.csv", "b.csv")))
    assert (found["kappa"], found["alpha"], found["agreed"]) == (None, None, 1)


def test_folders_and_tables_are_matched_by_recording(agree, save):
    save("ann/a.csv", labelled("joy"), "a")
    save("ann/may/b.csv", labelled("anger"), "b")
    save("bo/may/b.json", labelled("joy"), "b")
    save("cy.csv", [{"recording": "a", "label": "joy"}], "a")
    found = agree("ann", "bo", "cy.csv")
    assert [pair["turns"] for pair in found["pairs"]] == [1, 1, 0]
    assert [turn["recording"] for turn in found["disagreements"]] == ["may/b"]


def test_turns_are_never_matched_by_a_guess(hgf, save):
    ann = save("ann.csv", labelled("joy", "anger"), "a call")
    assert "two different files" in hgf("agree", ann, "ann.csv")
    save("other.csv", labelled("joy", "anger"), "another call")
    assert "not of the same turns" in hgf("agree", ann, "other.csv")
    save("moved.csv", [{"label": "joy", "dialogue": "2"}], "a call")
    assert "No turn has labels from two people" in hgf("agree", ann, "moved.csv")
    save("twice.csv", [{"label": "joy"}, {"label": "anger", "id": "0"}], "a call")
    assert "a second time" in hgf("agree", ann, "twice.csv")
    Path("bare.csv").write_text("text,label\nTurn 0 of a call.,joy\n")
    assert "has no id" in hgf("agree", ann, "bare.csv")


def test_ids_that_were_saved_again_with_a_point_still_match(agree, save):
    ann = save("ann.csv", labelled("joy", "anger"))
    pd.read_csv(ann).astype({"utterance": float}).to_csv("bo.csv", index=False)
    assert agree(ann, "bo.csv")["turns"] == 2
