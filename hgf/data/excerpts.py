"""The names of a sample's dialogues, such as `may/call, unsure excerpt 3`.

How a turn was drawn is part of the name, since that outlives any spreadsheet and any format.
"""

import re

ENDING = re.compile(r", (random|unsure) excerpt \d+$")


def excerpt_name(recording: str, dialogue: str, number: int, unsure: bool) -> str:
    source = f"{recording}/{dialogue}" if dialogue else recording
    return f"{source}, {'unsure' if unsure else 'random'} excerpt {number}"


def is_excerpt(dialogue: str) -> bool:
    return ENDING.search(dialogue) is not None


def is_unsure_excerpt(dialogue: str) -> bool:
    """Whether its turns were picked for being hard, so that no score on them is fair."""
    ending = ENDING.search(dialogue)
    return ending is not None and ending[1] == "unsure"


def source_dialogue(recording: str, dialogue: str) -> str:
    """The dialogue that an excerpt was cut from. Any other dialogue is its own source."""
    if not is_excerpt(dialogue):
        return dialogue
    return ENDING.sub("", dialogue).removeprefix(recording).removeprefix("/")
