from collections import Counter

import numpy as np
import pytest

from hgf.components.settings import read_section
from hgf.corpora.reading import read_corpus
from hgf.corpora.settings import CorpusSettings
from hgf.errors import UserError
from tests.miniatures import write_pickle


def read(root, kind="table", **values):
    section = {"kind": kind, "root": str(root), **values}
    return read_corpus(read_section({"corpus": section}, "corpus", CorpusSettings))


def write(root, casts, dialogues=24):
    """Each id is in all three splits, and the first two dialogues of each are copies."""
    lines = [
        f"{split},{n},{side}{n % casts},{split} says number {max(n, 1)} {side},{side}"
        for split in ("train", "dev", "test")
        for n in range(dialogues)
        for side in "ab"
    ]
    (root / "utterances.csv").write_text("\n".join(["split,dialogue,speaker,text,label", *lines]))
    return root


@pytest.mark.parametrize("fold_by", ["dialogue", "speaker"])
def test_every_dialogue_is_tested_once(tmp_path, fold_by):
    root, tested = write(tmp_path, casts=12), Counter()
    for fold in range(4):
        rows = read(root, folds=4, fold=fold, fold_by=fold_by).utterances
        sizes = Counter(u.split for u in rows)
        assert (sizes.total(), sizes["test"]) == (144, 36)
        assert 10 <= sizes["dev"] <= 24
        assert len({(u.dialogue, u.split) for u in rows}) == 72
        assert len({(u.text, u.split) for u in rows}) == len({u.text for u in rows})
        assert (len({(u.speaker, u.split) for u in rows}) == 24) == (fold_by == "speaker")
        tested.update((u.dialogue, u.id) for u in rows if u.split == "test")
    assert (len(tested), set(tested.values())) == (144, {1})
    assert ("dev:3", "0") in tested


def test_dev_shares_no_speaker_even_where_it_must_take_half_of_the_rest(tmp_path):
    rows = read(write(tmp_path, casts=3), folds=3, fold_by="speaker").utterances
    assert sorted(split for _, split in {(u.speaker, u.split) for u in rows}) == sorted(
        ["train", "dev", "test"] * 2
    )


def test_a_pickles_features_follow_their_utterances(tmp_path):
    path = write_pickle(tmp_path / "a.pkl", "iemocap")
    whole, folded = read(path, "features"), read(path, "features", folds=5, fold_by="speaker")
    assert len({u.dialogue[:5] for u in folded.utterances if u.split == "test"}) == 1
    assert any(a.split != b.split for a, b in zip(whole.utterances, folded.utterances, strict=True))
    for before, after in zip(whole.utterances, folded.utterances, strict=True):
        np.testing.assert_array_equal(
            whole.features["audio"].by_key[before.key], folded.features["audio"].by_key[after.key]
        )


def test_a_cast_that_nearly_all_know_each_other_is_refused(tmp_path):
    rows = [f"{n},{'lead' if n > 5 else n},joy" for n in range(30)]
    (tmp_path / "t.csv").write_text("\n".join(["dialogue,speaker,label", *rows]))
    with pytest.raises(UserError, match="80% of it is by people who are linked"):
        read(tmp_path, folds=3, fold_by="speaker")


def test_speakers_who_are_only_numbered_cannot_be_kept_apart(tmp_path):
    with pytest.raises(UserError, match="does not say who speaks"):
        read(write_pickle(tmp_path / "a.pkl", "meld-sdt"), "features", folds=3, fold_by="speaker")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"folds": 3, "fold_by": "speaker"}, r"share no speaker \(2\) for 3 folds"),
        ({"folds": 2, "fold_by": "speaker"}, "for 2 folds with a dev set"),
        ({"folds": 13}, r"too few labelled dialogues \(12\)"),
        ({"folds": 3, "fold": 3}, "corpus.fold is 3. The 3 folds count from 0 to 2"),
        ({"fold_by": "speaker"}, "set corpus.folds too"),
    ],
)
def test_folds_that_cannot_be_made_are_refused(tmp_path, values, message):
    with pytest.raises(UserError, match=message):
        read(write(tmp_path, casts=2, dialogues=4), **values)
