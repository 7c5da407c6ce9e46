"""A conversation as it happens: one turn in, its row out."""

import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from hgf.data.schema import Clip, Seconds, Utterance
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.text import clean_text
from hgf.media.arrays import write_recording
from hgf.vectors import Vectors

if TYPE_CHECKING:
    from hgf.inference.predictor import Predictor

HISTORY = 128


class Live:
    """A row equals the last row of `predict` on the turns that are held, which are in `turns`.

    Past `history` turns, the older half is forgotten at once. Forgetting one at a time would
    change what the encoder reads of all the others, and so mean reading them all again.
    """

    def __init__(self, model: "Predictor", history: int = HISTORY) -> None:
        model.require_extractors()
        if history < 1:
            raise UserError("The history must hold at least one turn.")
        self.model, self.history = model, history
        self.turns: list[Turn] = []
        self._utterances: list[Utterance] = []
        self._features = {m: Vectors(width) for m, width in model.index.dims.items()}
        self._read: dict[Any, Any] = {}  # The text extractor's, of what it need not read again
        self._numbers = count()

    def add(
        self,
        text: str = "",
        speaker: str = "",
        media: Any = None,
        start: Seconds | None = None,
        end: Seconds | None = None,
    ) -> pd.Series:
        """`media` is this turn's own: a file, `(samples, rate)` or `hgf.Media`.

        `start` and `end` only pass through to the row.
        """
        try:
            turn = Turn(clean_text(text or ""), start, end, clean_text(str(speaker or "")))
        except ValueError as error:
            raise UserError(f"The turn is too long. {error}") from error
        return self.add_turn(turn, media)

    def add_turn(self, turn: Turn, media: Any = None) -> pd.Series:
        if not (turn.text or media is not None):
            raise UserError("The turn has neither words nor media.")
        flags = turn.flags if turn.speaker else (*turn.flags, "no_speaker")
        utterance = Utterance("test", "", "", turn.speaker, turn.text, flags=flags)
        if media is None or self.model.modalities == ["text"]:
            return self.take(turn, utterance)
        with tempfile.TemporaryDirectory() as folder:
            is_file = isinstance(media, str | Path)
            path = Path(media).expanduser() if is_file else write_recording(media, Path(folder))
            clip = Clip(path.absolute().as_posix())
            return self.take(turn, replace(utterance, audio=clip, video=clip))

    def take(self, turn: Turn, utterance: Utterance) -> pd.Series:
        """Its clips are read now, and never again."""
        if len(self.turns) == self.history:
            self._forget(self.history - self.history // 2)
        utterance = replace(utterance, dialogue="", id=str(next(self._numbers)))
        extractors = self.model.bundle.extractors
        if self.model.modalities == ["text"]:
            utterance = replace(utterance, audio=None, video=None)
        if utterance.audio or utterance.video:
            [utterance] = self.model.screened([utterance])
        for modality in self._features.keys() - {"text"}:
            found, held = extractors[modality].extract([utterance]), self._features[modality]
            held.by_key |= found.by_key
            held.flags |= found.flags
        self.turns.append(turn)
        self._utterances.append(utterance)
        if "text" in self._features:  # A turn's words can change what those before it mean.
            found = extractors["text"].extract(self._utterances, self._read)
            self._features["text"] = replace(found, width=self._features["text"].width)
        return self.model.rows(self.turns, self._utterances, self._features).iloc[-1].rename(None)

    def _forget(self, number: int) -> None:
        for utterance in self._utterances[:number]:
            for held in self._features.values():
                held.by_key.pop(utterance.key, None)
                held.flags.pop(utterance.key, None)
        del self.turns[:number], self._utterances[:number]
