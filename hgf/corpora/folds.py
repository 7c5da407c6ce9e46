"""Cross-validation: one fold of a corpus is test, and its own splits are set aside."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from hgf.corpora.corpus import Corpus
from hgf.corpora.settings import CorpusSettings
from hgf.corpora.splitting import Group, content, hold_out, speakers, tied
from hgf.data.schema import Dialogue, Utterance, group_dialogues
from hgf.errors import UserError

MAX_GROUP_SHARE = 2 / 3


def in_folds(corpus: Corpus, settings: CorpusSettings) -> Corpus:
    """An utterance's dialogue and id are the same in every fold, and together they are unique."""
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
    weights = [*map(_weight, groups)]
    if by_speaker and max(weights) > MAX_GROUP_SHARE * sum(weights):
        raise UserError(
            f"{settings.root}: {max(weights) / sum(weights):.0%} of it is by people who are linked "
            "by shared dialogues, and they need one fold. Set corpus.fold_by to dialogue."
        )
    tested = {dialogue[0].dialogue for dialogue in _deal(groups, settings.folds)[settings.fold]}
    marked = [replace(u, split="test") if u.dialogue in tested else u for u in pooled]
    utterances = hold_out(marked, ["dev"], strictly_by_speaker=by_speaker)
    labelled = sum(map(bool, weights))
    if labelled < settings.folds or not any(u.split == "dev" for u in utterances):
        what = "groups of dialogues that share no speaker" if by_speaker else "dialogues"
        raise UserError(
            f"{settings.root} has too few labelled {what} ({labelled}) for {settings.folds} folds "
            f"with a dev set. Change corpus.folds{' or corpus.fold_by' * by_speaker}."
        )
    findings = [finding for finding in corpus.findings if finding.kind != "split_chosen"]
    return replace(corpus, findings=findings, chosen_splits=()).resplit(utterances)


def _pooled(utterances: Sequence[Utterance]) -> list[Utterance]:
    """All in train. One id in two splits is two dialogues, so each takes its split's name."""
    uses = Counter(dialogue for _, dialogue in {(u.split, u.dialogue) for u in utterances})
    return [
        replace(u, split="train", dialogue=f"{u.split}:" * (uses[u.dialogue] > 1) + u.dialogue)
        for u in utterances
    ]


def _groups(dialogues: list[Dialogue], folds: int, by_speaker: bool) -> list[Group]:
    """Copies stay together, unless so many are alike that they would overfill a fold."""
    ties = [speakers] if by_speaker else []
    loose, with_copies = tied(dialogues, *ties), tied(dialogues, *ties, content)
    room = max(len(dialogues) / folds, *map(len, loose))
    fit = len(with_copies) >= folds and max(map(len, with_copies)) <= room
    return with_copies if fit else loose


def _deal(groups: list[Group], folds: int) -> list[list[Dialogue]]:
    """The largest group goes first, each to the fold with the fewest labelled utterances."""
    dealt: list[list[Dialogue]] = [[] for _ in range(folds)]
    weights = [0] * folds
    for group in sorted(groups, key=_weight, reverse=True):
        lightest = weights.index(min(weights))
        dealt[lightest] += group
        weights[lightest] += _weight(group)
    return dealt


def _weight(group: Group) -> int:
    return sum(bool(utterance.label) for dialogue in group for utterance in dialogue)
