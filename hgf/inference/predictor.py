"""`hgf.load`, and the model that it gives."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from hgf.bundle.bundle import Bundle, locate_bundle, open_bundle
from hgf.conversation.defaults import WHISPER
from hgf.conversation.options import Progress, ReadOptions, parse_language, parse_speakers
from hgf.conversation.reading import GivenTranscript, open_conversation
from hgf.conversation.recording import GivenMedia
from hgf.inference.labeller import Labeller
from hgf.inference.live import HISTORY, Live
from hgf.results.result import Result
from hgf.speech.transcription import Listener


def load(folder: str | Path | None = None, trust_code: bool = False) -> "Predictor":
    """Open a trained model.

    Args:
        folder: A bundle. With none, the ready model.
        trust_code: Whether to run the code of a bundle that carries its maker's own.

    Example:
        rows = hgf.load().predict("call.mp4")
    """
    return Predictor(open_bundle(locate_bundle(folder), trust_code))


class Predictor(Labeller):
    """A model that reads its input too. Keep it, since it loads each network only once.

    Attributes:
        labels: The emotions that it can give.
        modalities: Which of audio, text and visual it reads.
        history: A row for each epoch, if it has just been trained.
    """

    def __init__(self, bundle: Bundle, history: pd.DataFrame | None = None) -> None:
        super().__init__(bundle)
        self.history = history
        self.listener = Listener()

    def __repr__(self) -> str:
        return f"<{self.name}, from {', '.join(self.modalities)} to {', '.join(self.labels)}>"

    def predict(
        self,
        media: GivenMedia | None = None,
        transcript: GivenTranscript | None = None,
        speakers: str | Path | int | None = None,
        whisper: str = WHISPER,
        *,
        language: str | None = None,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Give each turn of a conversation an emotion.

        Args:
            media: A recording's file, `(samples, rate)` or an `hgf.Media`. With no `transcript`,
                the file may be a transcript or an earlier result instead.
            transcript: A file, a DataFrame or a list of dicts. Without one, Whisper transcribes.
            speakers: Their number, an RTTM file, "auto", "none", "channels" or "tracks".
                By default, the transcript's names, or else "auto".
            whisper: The speech recogniser's hub name or folder.
            language: A code such as "de". By default, it is detected.
            encoding: The transcript's, such as "cp1250". By default, it is detected.
            columns: Which of a table's columns is ours, such as `{"text": "Utterance"}`.
            progress: A function that is told the share of the recording heard so far.

        Returns:
            A row for each turn, with the columns that docs/predict.md lists.
        """
        options = ReadOptions(
            speakers=parse_speakers(speakers),
            whisper=str(whisper),
            language=parse_language(language),
            encoding=encoding,
            columns=columns or {},
            progress=progress,
        )
        return self.read_and_label(media, transcript, options).rows()

    def read_and_label(
        self, media: GivenMedia | None, transcript: GivenTranscript | None, options: ReadOptions
    ) -> Result:
        """As `predict`, but it gives the whole result, which can be written in any format."""
        self.require_extractors()  # Before any time goes into transcribing
        with open_conversation(media, transcript, options, self.listener) as conversation:
            return self.label(conversation)

    def live(self, history: int = HISTORY) -> Live:
        """A conversation to `add` turns to as they come. It holds up to `history` of them."""
        return Live(self, history)

    def warm_up(self) -> None:
        """Load the text encoder now, so that the first turn does not wait for it."""
        if "text" in self.modalities:
            self.live().add("Hello.")

    def save(self, folder: str | Path, notes: str = "") -> None:
        """Write the model as a bundle in `folder`. `notes` go into its model card."""
        from hgf.bundle.packing import write_bundle

        write_bundle(self.bundle, Path(folder).expanduser(), notes)
