"""A result as one page, which holds its rows and the editor."""

import base64
from dataclasses import replace
from typing import Any

import numpy as np

from hgf.data.emotions import PLEASANTNESS, USUAL_NAMES, usual_name
from hgf.data.flags import FLAG_MEANINGS
from hgf.formats import page_rows
from hgf.page.assembly import FOLDER, assemble
from hgf.reporting.colours import SPARE, STRIDE, colours_of
from hgf.results.result import Answer, Result, records

# Only the editor sets this flag, and the next run clears it.
EDITED_SINCE = "The words or the speaker have changed since the model labelled the turn"


def render_page(result: Result, blind: bool = False) -> str:
    """The page's text. It links to the recording, and never embeds it.

    Args:
        result: Its links must start from the page's folder, as `linked_from` makes them.
        blind: Makes a page for labelling the turns whose `checked` is False, with the others
            as context. It offers the model's labels, and holds none of its answers.
    """
    settings = editor_settings(result, blind)
    if blind:
        no_answer = Answer(probabilities=dict.fromkeys(result.labels, np.nan))
        result = replace(result, answers=[no_answer] * len(result.answers))
    rows = page_rows.write(records(result.rows()), result.conversation.folder)
    return assemble(
        FOLDER / "page.html.jinja", FOLDER / "script/page.js", settings=settings, rows=rows
    )


def editor_settings(result: Result, blind: bool = False) -> dict[str, Any]:
    """What the editor needs to know besides the rows."""
    given = sorted({turn.label for turn, _ in result} - {"", *result.labels})
    labels = [*result.labels, *given]
    spellings = {*labels, *USUAL_NAMES, *PLEASANTNESS}
    faces = {
        f"{turn.recording}\n{turn.dialogue}\n{turn.id}": _as_picture(answer.face)
        for turn, answer in result
        if answer.face is not None
    }
    return {
        "name": result.conversation.name,
        "blind": blind,
        "trainedOn": "" if blind else result.trained_on,
        "labels": labels,
        "neutral": next((label for label in labels if usual_name(label) == "neutral"), None),
        "colours": colours_of(labels),
        "spareColours": SPARE[::STRIDE],
        "pleasantness": {label: PLEASANTNESS.get(usual_name(label)) for label in spellings},
        "flagMeanings": {**FLAG_MEANINGS, "edited_since": EDITED_SINCE},
        "faces": faces,
    }


def _as_picture(face: np.ndarray) -> str:
    import cv2

    _, jpeg = cv2.imencode(".jpg", face.squeeze().astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 85])
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()
