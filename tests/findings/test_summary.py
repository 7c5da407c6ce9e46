import io
import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hgf.findings.summary import summarise
from hgf.findings.summary_page import group_values
from hgf.results.reading import read_result
from tests.results.made_up import LABELS


def table_of(printed):
    return pd.read_csv(io.StringIO(printed), keep_default_na=False)


def emotions(*names):
    return [{"emotion": name} for name in names]


def test_the_figures_equal_those_of_pandas_on_the_same_rows(hgf, save):
    chance = random.Random(0)
    files = {}
    for name in ("a", "may/b", "may/c"):
        rows = [
            {
                "emotion": chance.choice(LABELS),
                "speaker": chance.choice(["Ann", "Bo", "Cy"]),
                "label": chance.choice(["", "", *LABELS]),
                "checked": chance.choice([True, False, None]),
                "arousal": chance.choice([None, round(chance.gauss(), 2)]),
            }
            for _ in range(60)
        ]
        files[name] = pd.read_csv(save(f"results/{name}.csv", rows))
    rows = pd.concat(files, names=["recording"]).reset_index()
    theirs = rows["label"].notna() & (rows["checked"] != "no")
    rows["used"] = rows["label"].where(theirs, rows["emotion"])
    pleasantness = rows["used"].map({"anger": -1, "joy": 1, "neutral": 0})
    before = rows.groupby(["recording", "speaker"])["used"].shift()
    rows = rows.assign(
        seconds=rows["end"] - rows["start"],
        checked_turns=theirs,
        mean_valence=rows["valence"].mask(theirs, pleasantness),
        mean_arousal=rows["arousal"],
        shifts=before.notna() & (before != rows["used"]),
    )
    grouped = rows.groupby(["recording", "speaker"])
    counts = pd.crosstab([rows["recording"], rows["speaker"]], rows["used"])
    expected = [
        grouped.size().rename("turns"),
        grouped[["seconds", "checked_turns"]].sum(),
        counts.add_prefix("n_"),
        counts.div(grouped.size(), axis=0).add_prefix("share_"),
        grouped[["mean_valence", "mean_arousal"]].mean(),
        grouped["shifts"].sum(),
    ]
    found = table_of(hgf("summary", "results")).set_index(["recording", "speaker"]).sort_index()
    pd.testing.assert_frame_equal(found, pd.concat(expected, axis=1), atol=1e-6, check_names=False)


def test_the_table_has_plain_names_and_no_formulas(hgf, save):
    labels = ["Angry", "not sure?", "not-sure", "恥", "2"]
    save("a.csv", [{"label": label, "speaker": "=Łukasz()"} for label in labels])
    Path("groups.csv").write_text("Recording;Age (years);turns\na.mp4;31;@x\n")
    hgf("summary", "a.csv", "--groups", "groups.csv", "-o", "summary.csv")
    text = Path("summary.csv").read_text()
    assert text.startswith("\ufeffrecording,speaker,age_years,turns_2,turns,")
    [row] = table_of(text).to_dict("records")
    assert all(re.fullmatch("[a-z][a-z0-9_]*", name) for name in row)
    assert (row["speaker"], row["turns_2"], row["n_anger"]) == ("'=Łukasz()", "'@x", 1)
    assert sum(count for name, count in row.items() if name.startswith("n_")) == 5


def test_sorting_a_result_in_a_spreadsheet_changes_nothing(hgf, save):
    path = save("a.csv", [{}] * 12)
    before = hgf("summary", path)
    pd.read_csv(path).sort_values("emotion").to_csv(path, index=False, sep=";", decimal=",")
    assert hgf("summary", path) == before


def test_groups_come_from_a_folder_a_column_or_a_table(hgf, save):
    save("r/jan/a.csv", [{"columns": {"topic": topic}} for topic in ("Work", "home", "work")])
    save("r/feb/b.csv", [{}] * 2)
    Path("roles.csv").write_text("recording,speaker,role\njan/a,ann,patient\nfeb/b,,staff\n")

    def groups(by, *more):
        table = table_of(hgf("summary", "r", "--by", by, *more))
        return list(zip(table["speaker"], table[by], table["turns"], strict=True))

    assert groups("folder") == [
        ("Ann", "feb", 1),
        ("Bo", "feb", 1),
        ("Ann", "jan", 2),
        ("Bo", "jan", 1),
    ]
    assert groups("topic")[2:] == [("Ann", "Work", 2), ("Bo", "home", 1)]
    roles = [role for _, role, _ in groups("role", "--groups", "roles.csv")]
    assert roles == ["staff", "staff", "patient", ""]
    assert "Choose from speaker, folder" in hgf("summary", "r", "--by", "role")


@pytest.mark.parametrize("cells", [("Control", "control."), ("2", "2.0"), ("A", "\uff21")])
def test_a_group_or_a_file_that_is_spelt_two_ways_is_one(hgf, save, cells):
    save("r/Zoe\u0308.csv", [{}])
    save("r/b.csv", [{}])
    Path("groups.csv").write_text("recording,arm\nZo\u00eb,{}\nb,{}\n".format(*cells))
    table = pd.read_csv(io.StringIO(hgf("summary", "r", "--groups", "groups.csv")), dtype=str)
    assert table["arm"].tolist() == [cells[0]] * 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,,x\n", "has no row for b"),
        ("a,,x\nb,,y\nA.wav,,y\n", "row 4: row 2 is for the same recording"),
        ("a,Anne,x\nb,,y\n", "row 2: a has no speaker 'Anne'"),
    ],
)
def test_a_table_of_groups_is_never_matched_in_part(hgf, save, rows, message):
    save("r/a.csv", [{}])
    save("r/b.csv", [{}])
    Path("groups.csv").write_text("recording,speaker,group\n" + rows)
    assert message in hgf("summary", "r", "--groups", "groups.csv", "--by", "group")


def test_a_recording_in_two_files_counts_once(hgf, save):
    save("r/a.csv", [{}] * 2)
    save("r/a.vtt", [{}] * 2)
    assert table_of(hgf("summary", "r"))["turns"].sum() == 2
    save("r/a.html", [{"label": "joy"}, {}])
    assert table_of(hgf("summary", "r"))["checked_turns"].tolist() == [1, 0]
    save("r/a.json", [{"label": "anger"}, {}])
    assert "both hold a, and they differ" in hgf("summary", "r")


def test_a_folders_other_files_are_left_out_but_a_damaged_result_is_not(hgf, save):
    path = save("r/a.csv", [{}] * 2)
    Path("r/notes.csv").write_text("who,age\nAnn,31\n")
    for command in ("summary r -o r/s.html", "summary r -o r/s.csv", "sample r -o r/x.html") * 2:
        assert hgf(*command.split()) == ""
    assert table_of(hgf("summary", "r"))["turns"].sum() == 2
    assert "is a sample" in hgf("summary", "r/x.html")
    assert "would be lost" in hgf("summary", "r", "-o", path)
    Path("r/b.csv").write_text(path.read_text().replace("1.500000", "soon"))
    assert "b.csv, row 2" in hgf("summary", "r")


def test_a_table_of_several_recordings_or_dialogues(hgf, save):
    rows = [
        {"recording": name[0], "dialogue": name[1], "speaker": "Ann"} for name in ("a1", "a2", "b1")
    ]
    save("all.csv", rows)
    table = table_of(hgf("summary", "all.csv"))
    assert (table["recording"].tolist(), table["shifts"].sum()) == (["a", "b"], 0)
    table = table_of(hgf("summary", "all.csv", "--dialogues"))
    assert table["recording"].tolist() == ["a/1", "a/2", "b/1"]


def test_a_long_recording_counts_no_more_than_a_short_one(save, tmp_path):
    save("r/long.csv", emotions("anger") * 98)
    save("r/short.csv", emotions("joy") * 2)
    [values] = group_values(summarise([tmp_path / "r"])).values()
    assert np.mean(values["share_anger"]) == 0.5


def test_the_page_compares_groups_and_links_to_each_recording(hgf, save, browser, tmp_path):
    for number in range(4):
        save(f"r/<b>calm/{number}.csv", emotions("anger") * number + emotions("neutral") * 20)
        save(f"r/cross/#{number}.html", emotions("anger") * 20 + emotions("neutral") * number)
    hgf("summary", "r", "--by", "folder", "-o", "summary.html")
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((tmp_path / "summary.html").as_uri())
    assert page.inner_text(".lead").startswith("cross has more anger than <b>calm, by 86.6 ")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#recordings a").count() == 8
    for name in ("<b>calm/1", "cross/#2"):
        page.get_by_role("link", name=name).click()
        page.get_by_text(f"Turn 0 of r/{name}.").first.wait_for()
        page.go_back()


def test_a_withdrawn_recording_leaves_no_copy_behind(hgf, save):
    paths = [save(f"r/{name}.csv", [{}]) for name in "ab"]
    hgf("summary", "r", "-o", "summary.html")
    assert "Turn 0" not in Path("summary.html").read_text()
    paths[1].unlink()
    hgf("summary", "r", "-o", "summary.html")
    [copy] = Path("summary_pages").glob("*.html")
    assert read_result(copy).conversation.turns[0].text == "Turn 0 of r/a."
