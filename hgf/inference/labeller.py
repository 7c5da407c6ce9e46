"""Labelling: screen each turn, describe it with the extractors, and ask the model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hgf.bundle.bundle import Bundle
from hgf.compute.progress import note
from hgf.conversation.conversation import Conversation
from hgf.corpora.corpus import Corpus
from hgf.corpora.media_screening import screen
from hgf.data.schema import MODALITIES, Utterance, group_dialogues
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.graphs.build import build_graph
from hgf.graphs.masking import flags_of
from hgf.inference.choice import foreign_places
from hgf.results.result import Answer, Result
from hgf.vectors import Vectors

Features = dict[str, Vectors]  # By modality


@dataclass
class Memory:
    """The work done on a growing conversation, so that each turn's media is read only once."""

    screened: dict[str, Utterance] = field(default_factory=dict)
    features: Features = field(default_factory=dict)
    passages: dict[Any, Any] = field(default_factory=dict)  # Each text extractor's own


class Labeller:
    """A bundle at work. It knows no file format, and keeps nothing of what it labels.

    Args:
        bundle: The model.
        fallback: A model with the same labels, for dialogues in languages that `bundle` lacks.
    """

    def __init__(self, bundle: Bundle, fallback: Bundle | None = None) -> None:
        self.bundle = bundle
        self.bundles = [bundle, fallback] if fallback else [bundle]
        self.index = bundle.index
        self.labels: list[str] = bundle.index.labels
        self.modalities: list[str] = list(bundle.index.dims)
        self.name = "ready" if fallback else bundle.name
        self._languages = bundle.index.languages
        self._fallback = Labeller(fallback) if fallback else None

    def label(self, conversation: Conversation, memory: Memory | None = None) -> Result:
        """Give each turn an emotion.

        Args:
            conversation: What reading gave. Labels that a person set never reach the model.
            memory: For a conversation that is labelled again after each new turn.
        """
        self.require_extractors()
        answers: dict[int, Answer] = {}
        trained_on = []
        for labeller, places in self.share_out(conversation.turns):
            turns = [conversation.turns[place] for place in places]
            answers.update(zip(places, labeller._label_turns(turns, memory), strict=True))
            data = labeller.index.data
            trained_on += data.corpus.split("+") if data.kind == "mix" else [data.name]
        in_order = [answers[place] for place in sorted(answers)]
        return Result(conversation, in_order, ", ".join(dict.fromkeys(trained_on)))

    def share_out(self, turns: Sequence[Turn]) -> list[tuple["Labeller", list[int]]]:
        """Each model that has dialogues to label, with the places of their turns."""
        foreign = foreign_places(turns, self._languages) if self._fallback else set()
        own = [place for place in range(len(turns)) if place not in foreign]
        if not (self._fallback and foreign):
            return [(self, own)]
        shares = [(self, own), (self._fallback, sorted(foreign))]
        return [(labeller, places) for labeller, places in shares if places]

    def require_extractors(self) -> None:
        if not self.bundle.extractors:
            raise UserError(
                "This model was trained on a feature pickle, so it cannot read raw media or "
                "text. Train on the corpus itself."
            )

    def describe(
        self, given: Sequence[Utterance], memory: Memory | None = None
    ) -> tuple[list[Utterance], Features]:
        """The utterances with their faults flagged, and their features. Paths are absolute."""
        known = memory or Memory()
        new = [utterance for utterance in given if utterance.key not in known.screened]
        wanted = [modality for modality in MODALITIES if modality in self.modalities]
        new = screen(Corpus(Path(), new), wanted).utterances
        screened = known.screened | {utterance.key: utterance for utterance in new}
        utterances = [screened[utterance.key] for utterance in given]

        features = {}
        for modality in wanted:
            extractor = self.bundle.extractors[modality]
            if modality == "text":  # A new turn can change what those before it mean.
                passages = memory.passages.setdefault(self.name, {}) if memory else None
                found = extractor.extract(utterances, passages)
            else:
                found = _joined(known.features.get(modality), extractor.extract(new), utterances)
            features[str(modality)] = replace(found, width=self.index.dims[modality])
        known.screened = {utterance.key: utterance for utterance in utterances}
        known.features = features

        utterances = _without_needless_flags(utterances, given)
        if memory is None:
            self._require_some_features(utterances, features)
        return utterances, features

    def _label_turns(self, turns: Sequence[Turn], memory: Memory | None) -> list[Answer]:
        if memory is None:
            self._note_doubts(turns)
        return self._answers(*self.describe(self._as_utterances(turns), memory))

    def _as_utterances(self, turns: Sequence[Turn]) -> list[Utterance]:
        """The turns in the shape of a corpus, which is what the extractors were trained on."""
        uses: Counter[tuple[str, str]] = Counter()
        utterances = []
        for turn in turns:
            flags = list(turn.flags)
            if not turn.speaker:
                flags.append("no_speaker")
            if self._is_foreign(turn):
                flags.append("other_language")
            if self.index.data.made_up:
                flags.append("made_up_model")
            dialogue = f"{turn.recording}\n{turn.dialogue}" if turn.recording else turn.dialogue
            repeats = uses[dialogue, turn.id]  # A user's table may use an id twice.
            uses[dialogue, turn.id] += 1
            utterance = Utterance(
                split="test",
                dialogue=dialogue,
                id=f"{turn.id}\n{repeats}" if repeats else turn.id,
                speaker=turn.speaker,
                text=turn.text,
                audio=turn.audio,
                video=turn.video,
                flags=tuple(flags),
            )
            utterances.append(utterance)
        return utterances

    def _is_foreign(self, turn: Turn) -> bool:
        return "text" in self.modalities and turn.language not in {"", *self._languages}

    def _note_doubts(self, turns: Sequence[Turn]) -> None:
        if self.index.data.made_up:
            note("This model learnt from made-up data, so its labels mean nothing on real speech.")
        foreign = Counter(turn.language for turn in turns if self._is_foreign(turn))
        if foreign:
            spoken = " or ".join(map(repr, foreign))
            note(
                f"{foreign.total()} of {len(turns)} turns are in {spoken}, which "
                f"{self.bundle.name} is not known to handle, so trust its labels less there. "
                "If that is not their language, give the right one, such as --language en."
            )

    def _require_some_features(self, utterances: Sequence[Utterance], features: Features) -> None:
        lacking = [modality for modality, found in features.items() if not found.by_key]
        if len(lacking) == len(features):
            flags = sorted({flag for u in utterances for flag in flags_of(u, features)})
            reasons = f" ({', '.join(flags)})" if flags else ""
            raise UserError(
                f"This model reads {' and '.join(self.modalities)}, and no turn has any{reasons}. "
                "Check the input."
            )
        if lacking:
            note(f"Predicting without {' or '.join(lacking)}, which the input does not give.")

    def _answers(self, utterances: Sequence[Utterance], features: Features) -> list[Answer]:
        dialogues = group_dialogues(utterances)
        graphs = [build_graph(d, features, self.labels, self.index.window) for d in dialogues]
        prediction = self.bundle.model.predict(graphs)
        names = self.bundle.model.class_names()
        emotions = names[prediction.probabilities.argmax(axis=1)]
        probabilities = prediction.probabilities.tolist()
        votes = {m: names[head] for m, head in prediction.heads.items() if m in self.modalities}
        unusual = {m: self.bundle.typical[m].unusual_keys(f.by_key) for m, f in features.items()}
        faces = features["visual"].previews if "visual" in features else {}
        model = self.bundle.name

        answers = {}
        in_graph_order = (utterance for dialogue in dialogues for utterance in dialogue)
        for row, utterance in enumerate(in_graph_order):
            flags = flags_of(utterance, features)
            flags |= {f"unusual_{m}" for m, keys in unusual.items() if utterance.key in keys}
            answers[utterance.key] = Answer(
                emotion=emotions[row],
                probabilities=dict(zip(self.labels, probabilities[row], strict=True)),
                votes={m: votes[m][row] if m in votes else None for m in self.modalities},
                flags=tuple(sorted(flags)),
                model=model,
                face=faces.get(utterance.key),
            )
        return [answers[utterance.key] for utterance in utterances]


def _joined(earlier: Vectors | None, new: Vectors, kept: Sequence[Utterance]) -> Vectors:
    """The new vectors, with the earlier ones whose utterances are still held."""
    if earlier is None:
        return new
    keys = {utterance.key for utterance in kept}

    def held(values: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if key in keys}

    by_key = held(earlier.by_key) | new.by_key
    return Vectors(new.width, by_key, held(earlier.flags) | new.flags, new.previews)


def _without_needless_flags(
    screened: list[Utterance], given: Sequence[Utterance]
) -> list[Utterance]:
    """A modality that the whole input lacks is no fault of any one turn, if another is there."""
    present = {
        "no_text": any(utterance.text for utterance in screened),
        "no_audio": any(utterance.audio for utterance in screened),
        "no_video": any(utterance.video for utterance in screened),
    }
    if not any(present.values()):
        return screened
    present["media_missing"] = any(utterance.audio or utterance.video for utterance in given)
    needless = {flag for flag, is_present in present.items() if not is_present}
    return [
        replace(utterance, flags=tuple(flag for flag in utterance.flags if flag not in needless))
        if needless.intersection(utterance.flags)
        else utterance
        for utterance in screened
    ]
