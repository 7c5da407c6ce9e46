"""Any corpus as our own table."""

import pandas as pd

from hgf.corpora.corpus import Corpus
from hgf.corpora.likely_columns import COLUMNS
from hgf.data.schema import Box, Clip, Utterance
from hgf.files.spreadsheet import to_csv


def export_table(corpus: Corpus) -> str:
    """CSV with absolute media paths, so that it can be saved anywhere."""
    return to_csv(as_table(corpus).fillna(""))


def as_table(corpus: Corpus) -> pd.DataFrame:
    """A row for each utterance of `corpus`, in the columns that the table reader takes."""
    rows = [_row(corpus, utterance) for utterance in corpus.utterances]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object)


def _row(corpus: Corpus, utterance: Utterance) -> dict[str, object]:
    def path(clip: Clip) -> str:
        return (corpus.folder / clip.path).absolute().as_posix()

    audio = utterance.audio
    media = utterance.video or utterance.audio
    row: dict[str, object] = {
        "dialogue": utterance.dialogue,
        "utterance": utterance.id,
        "speaker": utterance.speaker or "unknown",  # A table needs one.
        "text": utterance.text,
        "label": utterance.label,
        "split": utterance.split,
        "gender": utterance.gender,
        "group": utterance.group,
        "channel": audio and audio.channel,
    }
    if media:
        row |= {"media": path(media), "start": media.start, "end": media.end}
        row |= {"region": _box(media.region), "face": _box(media.face)}
        if audio and (audio.path, audio.start) != (media.path, media.start):
            row["audio_clip"] = path(audio)
    return row


def _box(box: Box | None) -> str | None:
    return box and " ".join(map(str, box))
