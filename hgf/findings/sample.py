"""Turns for a person to label, drawn from many results and shown in their context."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from hgf.compute.progress import note
from hgf.conversation.conversation import Conversation
from hgf.data.excerpts import excerpt_name
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.findings.recordings import Recording
from hgf.results.result import Answer, Result
from hgf.writing.media_links import linked_from


def draw_sample(
    recordings: Sequence[Recording],
    size: int,
    folder: Path,
    unsure: bool = False,
    seed: int = 0,
    context: int = 3,
) -> Result:
    """Excerpts in which the drawn turns are marked as unchecked, and no turn has a label.

    Args:
        recordings: Every one of their turns has the same chance.
        size: How many turns to draw.
        folder: Where the sample will be saved, from which it links to the recordings.
        unsure: Draw the turns whose likeliest label is least likely, of those that nobody has
            labelled. They teach a model most, and give no fair score.
        seed: The same seed draws the same turns.
        context: How many turns to show on either side of each.
    """
    candidates = []
    for at, recording in enumerate(recordings):
        for number, (turn, answer) in enumerate(recording.result):
            has_content = turn.text or turn.audio or turn.video
            if has_content and not (unsure and turn.trusted_label):
                candidates.append((at, number, max(answer.probabilities.values(), default=0.0)))
    if not candidates:
        raise UserError("These results have no turn left to label.")
    if size > len(candidates):
        note(f"There are only {len(candidates):,} turns to draw from, so all are drawn.")
    random.Random(seed).shuffle(candidates)
    if unsure:
        candidates.sort(key=lambda candidate: candidate[2])
    drawn = defaultdict(set)
    for at, number, _ in candidates[:size]:
        drawn[at].add(number)

    turns: list[Turn] = []
    answers: list[Answer] = []
    for at, numbers in sorted(drawn.items()):
        name = recordings[at].name
        result = linked_from(folder, recordings[at].result)
        own = result.conversation.turns
        for count, excerpt in enumerate(_excerpts(own, numbers, context), start=1):
            for number in excerpt:
                turn = replace(
                    own[number],
                    recording=name,
                    dialogue=excerpt_name(name, own[number].dialogue, count, unsure),
                    label="",
                    checked=False if number in numbers else None,
                )
                turns.append(turn)
                answers.append(result.answers[number])
    return Result(Conversation(turns, "sample", folder=folder), answers)


def _excerpts(turns: Sequence[Turn], drawn: set[int], context: int) -> Iterator[list[int]]:
    """The places of each excerpt's turns. Excerpts that touch are one, so no turn shows twice."""
    dialogues = defaultdict(list)
    for number, turn in enumerate(turns):
        dialogues[turn.dialogue].append(number)
    for numbers in dialogues.values():
        excerpt = []
        for at, number in enumerate(numbers):
            if not drawn.isdisjoint(numbers[max(at - context, 0) : at + context + 1]):
                excerpt.append(number)
            elif excerpt:
                yield excerpt
                excerpt = []
        if excerpt:
            yield excerpt
