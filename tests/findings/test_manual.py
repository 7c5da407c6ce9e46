"""docs/findings.md, from its first command to its last."""

import shlex
from pathlib import Path

import pandas as pd

from tests.inference.conversations import TURNS, write_transcript
from tests.manual import examples


def label_sample(browser, keys, name):
    page = browser.new_page()
    page.goto(Path("sample.html").absolute().as_uri())
    for key in keys:
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(name)


def test_a_folder_becomes_a_table_and_a_score(hgf, browser):
    Path("calls").mkdir()
    write_transcript(Path("calls/call01.txt"), TURNS[:3])
    write_transcript(Path("calls/call11.srt"), TURNS[3:])
    [groups] = examples("findings.md", "csv")
    Path("groups.csv").write_text(groups)

    printed = {}
    for line in "".join(examples("findings.md", "console")).splitlines():
        if line.startswith("$ hgf "):
            command, *arguments = shlex.split(line)[2:]
            if command == "agree":
                label_sample(browser, "111444", "ann.csv")
                label_sample(browser, "114444", "bo.csv")
            printed[command] = hgf(command, *arguments)
            assert not printed[command].startswith("error")

    table = pd.read_csv("summary.csv")
    assert table.groupby("country")["turns"].sum().to_dict() == {"Brazil": 3, "Germany": 3}
    assert "by country" in Path("summary.html").read_text()
    assert "Cohen's kappa         0.667" in printed["agree"]
    assert printed["evaluate"].split()[:2] == ["Utterances", "6"]
    hgf("init", "adapted", "--corpus", "table", "--root", "ann.csv", "--from", "ready")
    assert "ann.csv" in Path("adapted/params.yaml").read_text()
