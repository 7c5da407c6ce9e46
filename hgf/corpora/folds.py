"""Cross-validation: one fold of a corpus becomes test, in place of the corpus's own splits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from hgf.corpora.corpus import Corpus
from hgf.corpora.settings import CorpusSettings
from hgf.corpora.splitting import Group, content, hold_out, speakers, tied
from hgf.data.schema import Dialogue, Utterance, group_dialogues
from hgf.errors import UserError

MAX_GROUP_SHARE = 2 / 3


def in_folds(corpus: Corpus, settings: CorpusSettings) -> Corpus:
    """Split `corpus` for the fold that `settings` names. With no folds, it stays as it is.

    An utterance's dialogue and id are the same in every fold, and together they are unique.
    """
    if settings.folds is None:
        return corpus
    by_speaker = settings.fold_by == "speaker"
    if corpus.repeats:
        raise UserError("corpus.folds would score repeated dialogues twice. Remove `repeat`.")
    if by_speaker and not corpus.knows_speakers:
        raise UserError(
            f"{settings.root} does not say who speaks in which dialogues, so corpus.fold_by "
            "cannot be speaker. Set it to dialogue."
        )
    pooled = _pooled(corpus.utterances)
    groups = _groups(group_dialogues(pooled), settings.folds, by_speaker)
    weights = [_weight(group) for group in groups]
    if by_speaker and max(weights) > MAX_GROUP_SHARE * sum(weights):
        raise UserError(
            f"{settings.root}: {max(weights) / sum(weights):.0%} of it is by people who are linked "
            "by shared dialogues, and they need one fold. Set corpus.fold_by to dialogue."
        )
    tested = {dialogue[0].dialogue for dialogue in _deal(groups, settings.folds)[settings.fold]}
    marked = [replace(u, split="test") if u.dialogue in tested else u for u in pooled]
    utterances = hold_out(marked, ["dev"], strictly_by_speaker=by_speaker)
    labelled = sum(weight > 0 for weight in weights)
    if labelled < settings.folds or not any(u.split == "dev" for u in utterances):
        what = "groups of dialogues that share no speaker" if by_speaker else "dialogues"
        keys = "corpus.folds or corpus.fold_by" if by_speaker else "corpus.folds"
        raise UserError(
            f"{settings.root} has too few labelled {what} ({labelled}) for {settings.folds} folds "
            f"with a dev set. Change {keys}."
        )
    findings = [finding for finding in corpus.findings if finding.kind != "split_chosen"]
    return replace(corpus, findings=findings, chosen_splits=()).resplit(utterances)


def _pooled(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Move everything to train. Dialogues of one name in two splits take their split's name."""
    uses = Counter(dialogue[0].dialogue for dialogue in group_dialogues(utterances))
    pooled = []
    for utterance in utterances:
        name = utterance.dialogue
        if uses[name] > 1:
            name = f"{utterance.split}:{name}"
        pooled.append(replace(utterance, split="train", dialogue=name))
    return pooled


def _groups(dialogues: list[Dialogue], folds: int, by_speaker: bool) -> list[Group]:
    """The dialogues that must share a fold. Copies do too, unless they would overfill one."""
    ties = [speakers] if by_speaker else []
    loose = tied(dialogues, *ties)
    with_copies = tied(dialogues, *ties, content)
    room = max(len(dialogues) / folds, *map(len, loose))
    fit = len(with_copies) >= folds and max(map(len, with_copies)) <= room
    return with_copies if fit else loose


def _deal(groups: list[Group], folds: int) -> list[list[Dialogue]]:
    """Deal out the groups, largest first, each to the fold with the fewest labelled utterances."""
    dealt: list[list[Dialogue]] = [[] for _ in range(folds)]
    weights = [0] * folds
    for group in sorted(groups, key=_weight, reverse=True):
        lightest = weights.index(min(weights))
        dealt[lightest] += group
        weights[lightest] += _weight(group)
    return dealt


def _weight(group: Group) -> int:
    """How many labelled utterances it has."""
    return sum(bool(utterance.label) for utterance in chain.from_iterable(group))
