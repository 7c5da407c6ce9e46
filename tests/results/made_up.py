"""Results that no model made."""

from dataclasses import replace

from hgf.conversation.conversation import Conversation
from hgf.conversation.recording import Recording
from hgf.data.schema import Clip
from hgf.data.turn import Turn
from hgf.media.probe import Probe
from hgf.results.result import Answer, Result

LABELS = ["anger", "joy", "neutral"]


def result_of(rows, media=None, name="ferry"):
    """Each row may give any field of a turn, or an `emotion`, `flags` or `face`.

    Unless they say otherwise, Ann and Bo take turns of 2 s, and the labels go round.
    """
    turns, answers = [], []
    for number, row in enumerate(map(dict, rows)):
        emotion = row.pop("emotion", LABELS[number % 3])
        probabilities = {label: 0.75 if label == emotion else 0.125 for label in LABELS}
        flags, face = row.pop("flags", ()), row.pop("face", None)
        answers.append(Answer(emotion, probabilities, {"text": emotion}, flags, "ferries", face))
        speaker = ("Ann", "Bo")[number % 2]
        turn = Turn(f"Turn number {number}.", 2.0 * number, 2.0 * number + 1.5, speaker)
        turn = replace(turn, **{"id": str(number)} | row)
        clip = media and Clip(media.as_posix(), turn.start, turn.end)
        turns.append(replace(turn, audio=clip, video=clip))
    recording = media and Recording(media, media.name, Probe(exists=True))
    return Result(Conversation(turns, name, recording), answers, "talk on ferries")
