"""A study's table and its LaTeX, from made-up predictions."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from hgf.data.schema import Utterance
from hgf.evaluation.scores import score
from hgf.reporting.latex import to_latex
from hgf.reporting.latex_text import escape
from hgf.reporting.plots import shortened
from hgf.reporting.study_plots import difference_plot
from hgf.studies.comparison import Variant, compare_variants, with_shifts
from tests.evaluation.systems import LABELS, make_system, make_truth

LONG = "Ours with everything, model.multimodal_graph=false, train.modality_dropout="
SKILLS = {"*Plain [1]": 0.7, "λ ≤ 0.5, Ω": 2, f"{LONG}0.1": 0.7, f"{LONG}0.2": 0.7}
SKILLS |= {"Łódź ą, Жук, 情感 🙂 50% & a_b^c": 0.5, "x" * 60: 0.7}
REFERENCES = list(SKILLS)[:2]
FACTS = {"corpus": "calls_2.csv", "published_weighted_f1": 0.6526}


def make_rows(skills, seeds, references=REFERENCES):
    random = np.random.default_rng(0)
    truth = make_truth(random, 40)
    variants = {}
    for name, skill in skills.items():
        tables = [make_system(random, truth, seeds, skill).assign(split=s) for s in ("dev", "test")]
        training = [{"parameters": 1_234_567, "seconds": s, "hardware": "CPU"} for s in (60, 70)]
        table = pd.concat(tables).assign(shifts=True)
        variants[name] = Variant(table, [*LABELS, "awe"], training, FACTS)
    return compare_variants(variants, references)


@pytest.fixture(scope="module")
def rows():
    return make_rows(SKILLS, seeds=3)


def test_a_row_has_its_interval_its_cost_and_a_verdict_against_each_reference(rows):
    plain, good = rows[:2]
    assert good["test_weighted_f1_low"] < good["test_weighted_f1"] < good["test_weighted_f1_high"]
    assert (good["parameters"], good["train_seconds"], good["f1_awe"]) == (1_234_567, 65, None)
    assert (good["dev_verdict"], good["test_verdict"], plain["test_verdict"]) == (
        "better",
        "better",
        None,
    )
    assert plain[f"test_verdict_against_{good['variant']}"] == "worse"


def test_the_score_where_emotion_shifts_is_of_each_speakers_own_changes():
    turns = [("A", "joy", "joy"), ("B", "anger", "joy"), ("A", "joy", "joy")]
    turns += [("B", "joy", "joy"), ("A", "anger", "joy")]
    utterances = [Utterance("test", "d", str(n), turn[0]) for n, turn in enumerate(turns)]
    table = pd.DataFrame(turns, columns=["speaker", "label", "predicted"])
    table = table.assign(split="test", dialogue="d", utterance=list("01234"), seed=0)
    variant = Variant(with_shifts(table, utterances), ["anger", "joy"])
    [row] = compare_variants({"a": variant}, ["a"])
    assert row["test_shift_weighted_f1"] == score(["joy", "anger"], ["joy", "joy"])["weighted_f1"]


def test_each_column_has_its_own_best_in_bold(rows):
    changed = [rows[0] | {"test_accuracy": 0.99}, *rows[1:]]
    lines = to_latex(changed, REFERENCES, "a", "A", "").splitlines()
    plain, good = lines[lines.index(r"\midrule") + 1 :][:2]
    assert [r"\textbf" in cell for cell in plain.split("&")[:5]] == [0, 1, 0, 0, 0]
    assert [r"\textbf" in cell for cell in good.split("&")[:5]] == [0, 0, 1, 1, 1]


def test_a_caption_names_the_corpus_the_reference_and_too_few_seeds():
    rows = make_rows({"Plain": 0.7, "Ours": 2}, seeds=1, references=["Plain"])
    text = to_latex(rows, ["Plain"], "a", "A", "Made up.")
    caption = next(line for line in text.splitlines() if line.startswith(r"\caption"))
    for words in (r"calls\_2.csv", "from ``Plain''", r"$^{\dagger}$: too few seeds", "Made up."):
        assert words in caption
    assert r"^{\dagger}$ [" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_a_long_table_with_any_names_compiles_and_fits_its_pages(rows, tmp_path):
    letters = "".join(map(chr, [*range(0x20, 0x250), *range(0x370, 0x400), *range(0x2010, 0x2030)]))
    text = to_latex(rows * 3, REFERENCES, "a λ", "The λ grid", "Made up.")
    text += r"\raggedright " + escape(" ".join(letters))
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(start + text + r"\end{document}")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, input=b"", capture_output=True
    )
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log
    assert "Overfull" not in log
    assert "Float too large" not in log


def test_long_names_stay_apart_in_plots(rows):
    [dev, _] = difference_plot(rows, REFERENCES[0], REFERENCES).axes
    shown = ["".join(label.get_text().split()) for label in dev.get_yticklabels()]
    assert shown == ["".join(name.split()) for name in SKILLS]
    alike = [f"{'a' * 20}{n}{'z' * 20}" for n in range(3)]
    assert len(set(shortened(alike))) == 3
