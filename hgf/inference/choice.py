"""Which dialogues a model is left to label, where another stands by for other languages."""

from collections import Counter
from collections.abc import Collection, Sequence

from hgf.conversation.language import with_languages
from hgf.data.schema import Utterance
from hgf.data.turn import Turn

# Of a dialogue's text. Below this, foreign turns are a quoted phrase, or a language found wrongly.
MOST_FOREIGN = 0.03


def foreign_places(turns: Sequence[Turn], languages: Collection[str]) -> set[int]:
    """The places of all turns in dialogues that are mixed, or wholly outside `languages`."""
    said: Counter[tuple[str, str]] = Counter()
    foreign: Counter[tuple[str, str]] = Counter()
    for turn in turns:
        size = len(turn.text.encode())
        said[turn.recording, turn.dialogue] += size
        if turn.language and turn.language not in languages:
            foreign[turn.recording, turn.dialogue] += size
    own = {dialogue for dialogue, size in said.items() if foreign[dialogue] < MOST_FOREIGN * size}
    if own.issuperset(+foreign):
        return set()
    # Dialogues with no words go too, so that no model is left with nothing to read.
    return {place for place, turn in enumerate(turns) if (turn.recording, turn.dialogue) not in own}


def as_turns(utterances: Sequence[Utterance]) -> list[Turn]:
    """A corpus's words, with the languages that reading would find in them."""
    turns = [Turn(u.text, recording=u.split, dialogue=u.dialogue) for u in utterances]
    return with_languages(turns)
