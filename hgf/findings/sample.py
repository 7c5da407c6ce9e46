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
    page: Path,
    unsure: bool = False,
    seed: int = 0,
    context: int = 3,
) -> Result:
    """Excerpts in which the drawn turns are marked as unchecked, and no turn has a label.

    Args:
        recordings: Every one of their turns has the same chance.
        size: How many turns to draw.
        page: Where the sample will be saved, from which it links to the recordings.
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
    chance = random.Random(seed)
    chance.shuffle(candidates)
    if unsure:
        candidates.sort(key=lambda candidate: candidate[2])
    drawn = defaultdict(set)
    for at, number, _ in candidates[:size]:
        drawn[at].add(number)

    excerpts: list[list[tuple[Turn, Answer]]] = []
    for at, numbers in sorted(drawn.items()):
        result = linked_from(page.resolve().parent, recordings[at].result)
        excerpts += _blank_excerpts(recordings[at].name, result, numbers, context, unsure)
    chance.shuffle(excerpts)  # Or someone who stops halfway would label only some recordings.
    rows = [row for excerpt in excerpts for row in excerpt]
    conversation = Conversation([turn for turn, _ in rows], page.stem, folder=page.resolve().parent)
    return Result(conversation, [answer for _, answer in rows])


def _blank_excerpts(
    name: str, result: Result, drawn: set[int], context: int, unsure: bool
) -> Iterator[list[tuple[Turn, Answer]]]:
    turns = result.conversation.turns
    for count, numbers in enumerate(_excerpts(turns, drawn, context), start=1):
        dialogue = excerpt_name(name, turns[numbers[0]].dialogue, count, unsure)
        rows = []
        for number in numbers:
            checked = False if number in drawn else None
            turn = replace(turns[number], recording=name, dialogue=dialogue)
            rows.append((replace(turn, label="", checked=checked), result.answers[number]))
        yield rows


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
