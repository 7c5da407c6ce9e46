import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from hgf.data.excerpts import is_unsure_excerpt
from hgf.findings.recordings import read_recordings
from hgf.findings.sample import draw_sample
from hgf.results.reading import read_result

PAGE = Path("sample.html")


def drawn(result):
    return [(turn.recording, turn.id) for turn, _ in result if turn.checked is False]


def test_a_sample_is_seeded_and_every_turn_has_the_same_chance(save, tmp_path):
    save("r/long.csv", [{}] * 8)
    save("r/short.csv", [{"label": "joy"}, {}])
    recordings = read_recordings([tmp_path / "r"])
    draws = [drawn(draw_sample(recordings, 3, PAGE, seed=seed)) for seed in range(500)]
    assert draws[7] == drawn(draw_sample(recordings, 3, PAGE, seed=7))
    counts = Counter(turn for draw in draws for turn in draw)
    assert (len(counts), counts.total()) == (10, 1500)
    assert all(115 < count < 185 for count in counts.values())


def test_an_unsure_sample_is_the_least_sure_in_context_and_says_so(save):
    rows = [{"dialogue": "x" if number < 8 else "y"} for number in range(12)]
    rows[5]["label"] = "joy"
    [recording] = read_recordings([save("a.csv", rows)])
    for number in (1, 2, 5, 7):
        answers = recording.result.answers
        answers[number] = replace(answers[number], probabilities={"joy": 0.5, "anger": 0.5})
    sample = draw_sample([recording], 3, PAGE, unsure=True, context=1)
    assert sorted(drawn(sample)) == [("a", "1"), ("a", "2"), ("a", "7")]
    assert sample.rows().groupby("dialogue")["utterance"].agg("".join).to_dict() == {
        "a/x, unsure excerpt 1": "0123",
        "a/x, unsure excerpt 2": "67",
    }
    assert all(is_unsure_excerpt(turn.dialogue) for turn, _ in sample)


def test_the_page_holds_nobodys_answer_and_its_labels_join_the_results(hgf, save):
    save("r/a.csv", [{"label": "relief", "dialogue": "x"}] * 9)
    hgf("sample", "r", "-n", 2, "-o", "sample.html")
    sample = read_result(Path("sample.html"))
    assert not any(
        answer.emotion or answer.probabilities or answer.votes.get("text") for _, answer in sample
    )
    assert "relief" not in Path("sample.html").read_text()

    rows = sample.rows()
    rows.loc[rows["checked"] == "no", ["label", "checked"]] = "relief", "yes"
    rows.assign(p_joy="").to_csv("labels.csv", index=False)
    assert json.loads(hgf("agree", "labels.csv", "r", "--json"))["turns"] == 2
