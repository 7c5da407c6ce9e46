"""A conversation as it happens: one turn in, its row out."""

import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path

import pandas as pd

from hgf.conversation.arousal import read_deliveries, with_arousal
from hgf.conversation.conversation import Conversation
from hgf.conversation.language import with_languages
from hgf.conversation.recording import GivenMedia
from hgf.data.schema import Clip, Seconds
from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.text import clean_text
from hgf.inference.labeller import Labeller, Memory
from hgf.media.arrays import Media, write_recording
from hgf.results.result import Result
from hgf.speech.arousal import Delivery

HISTORY = 128


class Live:
    """Labels each new turn. Its row is the last row of `predict` on the turns that are held.

    Args:
        model: What `hgf.load` gives.
        history: The most turns to hold. When that is full, the older half is forgotten at once.
            Forgetting one at a time would make the encoder read all the others again.
    """

    def __init__(self, model: Labeller, history: int = HISTORY) -> None:
        model.require_extractors()
        if history < 1:
            raise UserError("The history must hold at least one turn.")
        self.model = model
        self.history = history
        self.turns: list[Turn] = []
        self._memory = Memory()
        self._deliveries: dict[str, Delivery | None] = {}  # By the id of a turn that had sound
        self._ids = map(str, count())

    def add(
        self,
        text: str = "",
        speaker: str = "",
        media: GivenMedia | None = None,
        start: Seconds | None = None,
        end: Seconds | None = None,
    ) -> pd.Series:
        """Label the next turn, and return its row.

        Args:
            text: Its words.
            speaker: Any name that tells this speaker from the others.
            media: This turn's own file, `(samples, rate)` or `hgf.Media`.
            start: In seconds. It only passes through to the row, as `end` does.
        """
        try:
            turn = Turn(clean_text(text or ""), start, end, clean_text(str(speaker or "")))
        except ValueError as error:
            raise UserError(f"The turn is too long. {error}") from error
        if not turn.text and media is None:
            raise UserError("The turn has neither words nor media.")
        return self.add_turn(turn, media)

    def add_turn(self, turn: Turn, media: GivenMedia | None = None) -> pd.Series:
        """As `add`, for a turn that reading has made. Its clips are read now, and never again."""
        if media is None:
            return self._label(turn)
        with tempfile.TemporaryDirectory(prefix="hgf-") as folder:
            if isinstance(media, tuple | Media):
                path = write_recording(media, Path(folder))
            else:
                path = Path(media).expanduser()
            clip = Clip(path.absolute().as_posix())
            return self._label(replace(turn, audio=clip, video=clip))

    def _label(self, turn: Turn) -> pd.Series:
        held = self.turns
        if len(held) == self.history:
            held = held[self.history - self.history // 2 :]
        turns = [*held, replace(turn, id=next(self._ids))]
        known = dict(self._deliveries)
        for delivery in read_deliveries([turn]).values():
            known[turns[-1].id] = delivery
        deliveries = {n: known[each.id] for n, each in enumerate(turns) if each.id in known}
        # Languages are found anew, since later words can show what a short turn was in.
        conversation = Conversation(with_languages(with_arousal(turns, deliveries)))
        result = self.model.label(conversation, self._memory)
        self.turns = turns
        self._deliveries = {turns[n].id: delivery for n, delivery in deliveries.items()}
        last = Result(Conversation(result.conversation.turns[-1:]), result.answers[-1:])
        return last.rows().iloc[0].rename(None)
