"""A bundle's digests of the rows that it learnt from."""

import random
import string
from dataclasses import replace
from pathlib import Path

import pytest

from hgf.bundle.learnt import Learnt, read_learnt, write_learnt
from hgf.data.schema import Clip, Utterance

GREETING = "Thank you for calling, my name is Sam, and how may I help you today?"
FAREWELL = "Is there anything else at all that I can do for you this afternoon?"


def sentence(chance):
    words = ("".join(chance.choices(string.ascii_lowercase, k=5)) for _ in range(12))
    return " ".join(list(words)[: chance.randint(5, 12)])


def calls(seed, count=30):
    """Each has its own sentences, among turns that all of them share."""
    chance = random.Random(seed)
    rows = []
    for call in range(count):
        texts = [GREETING, "Yes.", *(sentence(chance) for _ in range(6)), "Okay.", FAREWELL]
        for turn, text in enumerate(texts):
            rows.append(Utterance("train", f"{seed}-{call}", str(turn), "A", text, "joy"))
    return rows


def comments(seed, count=300):
    chance = random.Random(seed)
    return [
        Utterance("train", f"{seed}-{n}", "0", "", sentence(chance), "joy") for n in range(count)
    ]


def found(learnt, rows):
    return learnt.find(rows, {}).learnt


def keys(rows):
    return {row.key for row in rows}


@pytest.mark.parametrize("make", [calls, comments])
@pytest.mark.parametrize("seed", range(5))
def test_a_changed_copy_is_known_row_for_row_among_new_rows(make, seed):
    old, chance = make(seed), random.Random(seed)
    copy = [
        replace(
            u, dialogue=f"x{u.dialogue}", speaker="B", label="anger", text=f" {u.text.upper()}!"
        )
        for u in chance.sample(old, len(old) * 4 // 5)
    ]
    mixed = copy + make(seed + 100)
    chance.shuffle(mixed)
    assert found(Learnt.of(old, {}), mixed) == keys(copy)


def test_one_dialogue_is_known_alone_and_so_is_a_corpus_that_lost_its_dialogues():
    rows = calls(0)
    learnt = Learnt.of(rows, {})
    assert found(learnt, rows[:10]) == keys(rows[:10])
    single = [replace(u, dialogue=str(n)) for n, u in enumerate(rows)]
    assert found(learnt, single) == keys(single)


def test_turns_that_were_context_or_came_later_are_not_learnt():
    call = calls(0, count=1)
    learnt = Learnt.of([replace(u, label=None) if u.id == "3" else u for u in call], {})
    later = [replace(call[1], id="10"), replace(call[1], id="11", text="Quite new words, these.")]
    assert found(learnt, call + later) == keys(call) - {call[3].key}


def test_guesses_confirm_nothing_even_with_stock_phrases_or_another_whole_call():
    rows = calls(0) + comments(1)
    learnt = Learnt.of(rows, {})
    stock = [u for u in rows[:10] if u.text in (GREETING, FAREWELL, "Yes.", "Okay.")]
    for secret in (rows[14], rows[-1]):
        right_guess = replace(secret, dialogue=rows[0].dialogue, id="guess")
        for known in ([], stock, comments(2), rows[:10]):
            assert right_guess.key not in found(learnt, [*known, right_guess])


def test_a_public_part_of_a_mix_unlocks_no_other():
    public = [replace(u, corpus="public") for u in comments(0)]
    private = [replace(u, corpus="private") for u in comments(1)]
    assert found(Learnt.of(public + private, {}), public + private[:1]) == keys(public)


def test_the_same_script_in_other_voices_is_not_learnt():
    def recorded(name):
        rows = calls(0, count=2)
        return [replace(u, audio=Clip("a.wav", n, n + 1, digest=name)) for n, u in enumerate(rows)]

    learnt = Learnt.of(recorded("ours"), {})
    everything = keys(recorded("ours"))
    assert found(learnt, [replace(u, text="") for u in recorded("ours")]) == everything
    assert found(learnt, calls(0, count=2)) == everything
    assert learnt.find(recorded("theirs"), {}) == (set(), everything)


def test_test_rows_leave_no_trace():
    tested = [replace(u, split="test") for u in calls(1)]
    assert Learnt.of(calls(0) + tested, {}) == Learnt.of(calls(0), {})


def test_30_000_dialogues_take_under_a_megabyte(tmp_path):
    write_learnt(tmp_path / "a", [Learnt.of(comments(0, 28_000) + calls(1, 2_000), {})])
    assert (tmp_path / "a").stat().st_size < 1e6


def stored_rows():
    heard = Utterance("dev", "a", "0", label="joy", audio=Clip("a.wav", 1, 2, digest="f00d"))
    texts = [GREETING, FAREWELL, "Yes.", "Yes.", "Ça va très bien, merci beaucoup à vous."]
    said = [Utterance("train", "b", str(n), "A", text, "joy") for n, text in enumerate(texts)]
    return [heard, *said, Utterance("train", "c", "0", "", "我们今天赢了比赛，太高兴了", "joy")]


def test_digests_that_users_have_stored_still_match():
    [learnt] = read_learnt(Path(__file__).with_name("learnt_1.safetensors"))
    assert found(learnt, stored_rows()) == keys(stored_rows())
