"""`hgf.load`, and the model that it gives."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from hgf.bundle.bundle import Bundle, locate_bundles, open_bundle
from hgf.compute.progress import note
from hgf.conversation.defaults import WHISPER
from hgf.conversation.options import Progress, ReadOptions
from hgf.conversation.reading import GivenTranscript, open_conversation
from hgf.conversation.recording import GivenMedia
from hgf.inference.batch import FolderRun
from hgf.inference.labeller import Labeller
from hgf.inference.live import HISTORY, Live
from hgf.results.result import Result
from hgf.speech.transcription import Listener
from hgf.writing.file_formats import Format


def load(folder: str | Path | None = None, trust_code: bool = False) -> "Predictor":
    """Open a trained model.

    Args:
        folder: A bundle, "ready-english" or "ready-multilingual". The default, "ready", picks one
            of those two for each conversation, by its language.
        trust_code: Whether to run the code of a bundle that carries its maker's own.

    Example:
        rows = hgf.load().predict("call.mp4")
    """
    return Predictor(*(open_bundle(path, trust_code) for path in locate_bundles(folder)))


class Predictor(Labeller):
    """A model that reads its input too. Keep it, since it loads each network only once.

    Attributes:
        labels: The emotions that it can give.
        modalities: Which of audio, text and visual it reads.
        history: A row for each epoch, if it has just been trained.
    """

    def __init__(
        self, bundle: Bundle, fallback: Bundle | None = None, *, history: pd.DataFrame | None = None
    ) -> None:
        super().__init__(bundle, fallback)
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
        options = ReadOptions.parse(speakers, whisper, language, encoding, columns, progress)
        return self.read_and_label(media, transcript, options).rows()

    def predict_folder(
        self,
        *paths: str | Path,
        out: str | Path | None = None,
        format: str | None = None,
        transcripts: str | Path | None = None,
        **options: Any,
    ) -> FolderRun:
        """Label every conversation in some folders and files, as `hgf predict` does.

        Args:
            paths: Folders, recordings, transcripts or earlier results.
            out: A folder for a result each, or one CSV or JSON file. With none, nothing is saved.
            format: The format of a folder's results. By default, "csv".
            transcripts: A folder of transcripts, if they are not beside their recordings.
            options: Those of `predict`, from `speakers` on.

        Returns:
            The run, with its `rows()`, and what `failed` or was `left_out`.
        """
        given = [Path(path).expanduser() for path in paths]
        folder = Path(transcripts).expanduser() if transcripts else None
        run = FolderRun(self, given, ReadOptions.parse(**options), folder)
        run.run(Path(out).expanduser() if out else None, Format(format.lower()) if format else None)
        return run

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

        if len(self.bundles) > 1:
            note(f'This saves {self.bundle.name}. For the other, load "{self.bundles[1].name}".')
        write_bundle(self.bundle, Path(folder).expanduser(), notes)
