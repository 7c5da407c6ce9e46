"""The voices in the cases are synthetic."""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.composed import sound_of
from benchmarks.recognition import surviving, words_of
from hgf.conversation.from_stream import stream_turns
from hgf.conversation.options import ReadOptions
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.media.mixing import Piece
from hgf.speech import activity
from hgf.speech.chunks import LONGEST, chunks_of
from hgf.speech.languages import likeliest_languages
from hgf.speech.transcription import Listener
from hgf.speech.turns import turns_of
from hgf.speech.whisper import Decoded
from hgf.transcripts.rttm import Speech
from tests.recordings import CASES

OWN_CASES = Path(__file__).with_name("cases")


def words(*texts):
    return [Turn(text, n / 2, (n + 1) / 2) for n, text in enumerate(texts)]


def test_a_sentence_is_cut_where_the_speaker_changes_but_not_for_one_stray_word():
    said = words(" So", " I", " went", " oh", " did", " you?", " Yes", " well", "-known", " too.")
    speech = [Speech("A", 0, 1.5), Speech("B", 1.5, 3.4), Speech("A", 3.4, 5)]
    assert [(t.speaker, t.start, t.text) for t in turns_of(said, speech)] == [
        ("A", 0, "So I went"),
        ("B", 1.5, "oh did you?"),
        ("A", 3, "Yes well-known too."),
    ]
    assert [turn.text for turn in turns_of(words("你", "好。", "再", "见"))] == ["你好。", "再见"]


def test_quiet_speech_is_found():
    talk = sound_of(CASES / "talk.opus")
    loud, quiet = (np.ravel(activity.speech_spans(talk * gain, 0.5)) for gain in (1, 0.003))
    assert quiet == pytest.approx(loud, abs=0.15)


def test_blocks_lose_nothing_and_are_cut_in_pauses(monkeypatch):
    monkeypatch.setattr(activity, "BLOCK", 13.0)
    monkeypatch.setattr(activity, "SEARCHED", 3.0)
    talk = sound_of(CASES / "talk.opus")
    *first, last = activity.blocks(Piece(start, talk) for start in (0, 8, 17, 9000))
    assert 11 < first[0].end < 12.4
    joined = np.concatenate([block.samples for block in first])
    assert np.array_equal(joined, np.concatenate([talk, talk, np.zeros(16_000), talk]))
    assert last.start == 9000


@pytest.mark.parametrize("seed", range(20))
def test_chunks_fit_whisper_and_hold_all_the_speech(seed):
    random = np.random.default_rng(seed)
    edges = np.cumsum(random.choice([0.25, 1, 4, 14, 29.3, 70], 12, p=[0.3, 0.3] + [0.1] * 4))
    spans = [tuple(span) for span in edges.reshape(-1, 2)]
    chunks = chunks_of(random.random(int(16_000 * edges[-1]), "f4"), spans)
    assert max(chunk.length for chunk in chunks) <= LONGEST
    held = [span for chunk in chunks for span in chunk.spans]
    assert activity.joined_spans(held, 1e-6) == spans


def test_a_quiet_call_after_a_loud_greeting_is_heard(recogniser):
    found = recogniser.recognise(sound_of(OWN_CASES / "loud-greeting-then-quiet-call.opus"))
    late = " ".join(turn.text for turn in turns_of(found.words) if turn.start > 31)
    assert {"morning", "angry", "sorry", "never", "monday", "wonderful"} <= set(words_of(late))
    assert not found.missed


def test_a_real_callers_words_survive_being_turned_down(recogniser, real_data):
    assert surviving(recogniser, real_data / "calls/gecko.opus", "Virgil", length=60) >= 0.85


@pytest.mark.parametrize(
    ("name", "change", "first", "second", "word"),
    [
        ("english-then-german", 30.4, "en", "de", "geld"),
        ("german-then-english", 29.3, "de", "en", "monday"),
    ],
)
def test_each_stretch_keeps_its_own_language(recogniser, name, change, first, second, word):
    turns = turns_of(recogniser.recognise(sound_of(OWN_CASES / f"{name}.opus")).words)
    # The smallest Whisper puts the change to English some five seconds early.
    assert {turn.language for turn in turns if turn.start < change - 6} == {first}
    assert {turn.language for turn in turns if turn.start > change} == {second}
    assert any(word in turn.text.lower() for turn in turns if turn.start > change)


def test_a_short_stretch_follows_its_neighbours_and_a_long_one_does_not():
    scores = np.array([[0, -9], [-9, 0], [0, -9]], float)
    assert likeliest_languages(scores, np.array([9, 1, 9]), None) == [0, 0, 0]
    assert likeliest_languages(scores, np.array([9, 9, 9]), None) == [0, 1, 0]
    assert likeliest_languages(scores[1:2], np.array([1]), before=0) == [0]


def test_a_language_that_the_model_lacks_is_refused(recogniser):
    with pytest.raises(UserError, match="does not know the language 'yue'"):
        recogniser.recognise(np.zeros(16_000), "yue")


def test_an_impossible_sentence_goes_and_speech_with_no_words_gets_a_row(recogniser, monkeypatch):
    """Whisper is made to write its first sentence a second time, in 0.08 s, and no more."""
    sentence = [" The", " kettle", " is", " broken", " again", " and", " again."]
    timed = [(word, 0.4 * n, 0.4 * n + 0.4) for n, word in enumerate(sentence)]
    timed += [(word, 2.8 + n / 100, 2.82 + n / 100) for n, word in enumerate(sentence)]
    answers = iter([timed, []])

    def decode(*_):
        return [Decoded(next(answers), -0.1, 0, is_cut_off=False, is_repetitive=False)]

    monkeypatch.setattr(recogniser.whisper, "decode", decode)
    found = recogniser.recognise(sound_of(CASES / "talk.opus"), "en")
    said, unheard = turns_of(found.words, missed=found.missed)
    assert said.text == "".join(sentence).strip()
    assert (unheard.text, round(unheard.start)) == ("", 4)
    assert "words_unheard" in unheard.flags


def test_a_lone_word_with_no_time_is_kept_once(recogniser, monkeypatch):
    answers = iter([[(" Broken.", 0.0, 2.0), (" Yeah.", 2.0, 2.0), (" Yeah.", 2.0, 2.0)], []])

    def decode(*_):
        return [Decoded(next(answers), -0.1, 0, is_cut_off=False, is_repetitive=False)]

    monkeypatch.setattr(recogniser.whisper, "decode", decode)
    words = recogniser.recognise(sound_of(CASES / "talk.opus"), "en").words
    assert [word.text for word in words] == [" Broken.", " Yeah."]
    assert words[1].end - words[1].start > 0.1


def test_a_stream_with_no_pause_is_cut_between_words(recogniser, monkeypatch):
    monkeypatch.setattr(Listener, "recogniser", lambda *_: recogniser)
    chunks = np.array_split(sound_of(OWN_CASES / "no-pause.opus")[:, None], 50)
    turns = [
        turn for turn, _ in stream_turns(chunks, ReadOptions("none", language="en"), Listener())
    ]
    assert len(turns) > 1
    said = " ".join(words_of(" ".join(turn.text for turn in turns)))
    assert "i must say that i was really not happy about any of it because" in said
