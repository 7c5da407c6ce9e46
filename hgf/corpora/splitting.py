"""A seeded split for a corpus that comes without one."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

from hgf.corpora.corpus import Corpus, Finding
from hgf.data.schema import Dialogue, Split, Utterance, group_dialogues
from hgf.data.store import digest

HELD_OUT_SHARE = 0.1
MAX_HELD_OUT_SHARE = 0.25
MAX_SHARE_OF_FEW = 0.45  # Lets three groups take one split each
FEWEST_TO_CUT = 4  # Labelled utterances
SHORTEST_COPY = 20  # Characters. "What?" is said many times, and is no leak.
# A tie gives a dialogue's marks. Dialogues that have a mark in common stay in one split.
Tie = Callable[[Dialogue], Iterable[Hashable]]
Group = list[Dialogue]


def speakers(dialogue: Dialogue) -> set[str]:
    """The tie that keeps each speaker's dialogues together."""
    return {utterance.speaker.casefold() for utterance in dialogue}


def content(dialogue: Dialogue) -> list[Hashable]:
    """The tie that keeps copies of a dialogue together."""
    words = tuple(utterance.text.casefold() for utterance in dialogue)
    if sum(map(len, words)) < SHORTEST_COPY:
        return []
    if len(dialogue) == 1:  # Actors who read the same single line make no copies.
        return [(words, dialogue[0].audio or dialogue[0].video)]
    return [(words, None)]


def with_every_split(corpus: Corpus) -> Corpus:
    """If `corpus` has no dev split, take one out of train. If it has no test either, take both."""
    named = {utterance.split for utterance in corpus.utterances}
    if "dev" in named:
        return corpus
    lacking: list[Split] = ["dev"] if "test" in named else ["test", "dev"]
    corpus = corpus.resplit(hold_out(corpus.utterances, lacking))
    message = f"The corpus names no {' or '.join(lacking)} rows, so train gives a tenth."
    findings = [*corpus.findings, Finding("split_chosen", None, message)]
    return replace(corpus, findings=findings, chosen_splits=tuple(lacking))


def hold_out(
    utterances: Sequence[Utterance], splits: Sequence[Split], strictly_by_speaker: bool = False
) -> list[Utterance]:
    """Move about a tenth of train to each of `splits`, in whole dialogues if there are enough.

    Where possible, neither a speaker nor a copy of a dialogue ends up on both sides. With
    `strictly_by_speaker`, nothing moves unless the speakers can be kept apart.
    """
    dialogues = group_dialogues(u for u in utterances if u.split == "train")
    labelled = list(filter(_has_label, dialogues)) or dialogues
    if len(labelled) <= len(splits) and not strictly_by_speaker:
        return _by_stretches(utterances, splits)
    # Each attempt gives up a tie that the one before could not keep.
    attempts: list[tuple[Tie, ...]] = [(speakers, content), (content,), (speakers,), ()]
    if strictly_by_speaker:  # Speakers who have no label stay with their partners too.
        attempts = [(speakers, content), (speakers,)]
        labelled = dialogues
    moved: Mapping[str, Split] = {}
    for ties in attempts:
        groups = tied(labelled, *ties)
        moved = _choose(groups, splits, MAX_HELD_OUT_SHARE)
        if not moved:  # Try again with the smallest groups first, and allow them a larger share.
            max_share = 1.0 if ties == attempts[-1] else MAX_SHARE_OF_FEW
            moved = _choose(sorted(groups, key=len), splits, max_share)
        if moved:
            break
    return [
        replace(u, split=moved[u.dialogue]) if u.split == "train" and u.dialogue in moved else u
        for u in utterances
    ]


def tied(dialogues: Sequence[Dialogue], *ties: Tie) -> list[Group]:
    """Group the `dialogues` that any of `ties` links, directly or through others.

    The groups are ordered by a hash of their names, so that a new dialogue moves few of them.
    """
    leader = list(range(len(dialogues)))  # A union-find forest over the dialogues' places

    def find(place: int) -> int:
        while leader[place] != place:
            leader[place] = leader[leader[place]]
            place = leader[place]
        return place

    first: dict[Hashable, int] = {}
    for place, dialogue in enumerate(dialogues):
        for tie in ties:
            for mark in tie(dialogue):
                leader[find(place)] = find(first.setdefault(mark, place))
    groups: dict[int, Group] = {}
    for place, dialogue in enumerate(dialogues):
        groups.setdefault(find(place), []).append(dialogue)
    return sorted(groups.values(), key=lambda group: min(digest(d[0].dialogue) for d in group))


def _has_label(dialogue: Dialogue) -> bool:
    return any(utterance.label for utterance in dialogue)


def _choose(groups: list[Group], splits: Sequence[Split], max_share: float) -> Mapping[str, Split]:
    """The split of each dialogue that leaves train; empty if the groups are too few or large."""
    total = sum(map(len, groups))
    left = len(groups)
    moved: dict[str, Split] = {}
    for split in splits:
        taken = 0
        for group in groups:
            if group[0][0].dialogue in moved:
                continue
            fits = taken + len(group) <= max_share * total and left > 1
            if fits and taken < HELD_OUT_SHARE * total:
                moved |= {dialogue[0].dialogue: split for dialogue in group}
                taken = taken + len(group)
                left = left - 1
        if taken < HELD_OUT_SHARE * total / 2:
            return {}
    return moved


def _by_stretches(utterances: Sequence[Utterance], splits: Sequence[Split]) -> list[Utterance]:
    """Each dialogue's last tenth goes to the first of `splits`, and the tenth before to the next.

    Tenths are of its labelled utterances. Context goes with the labelled one that follows it.
    """
    places: dict[str, list[int]] = {}
    for place, utterance in enumerate(utterances):
        if utterance.split == "train":
            places.setdefault(utterance.dialogue, []).append(place)
    result = list(utterances)
    for dialogue in places.values():
        labelled = sum(bool(utterances[place].label) for place in dialogue)
        if labelled < FEWEST_TO_CUT:
            continue
        each = max(1, round(HELD_OUT_SHARE * labelled))
        passed = 0
        for place in reversed(dialogue):
            passed += bool(utterances[place].label)
            stretch = max(passed - 1, 0) // each
            if stretch < len(splits):
                result[place] = replace(utterances[place], split=splits[stretch])
    return result
