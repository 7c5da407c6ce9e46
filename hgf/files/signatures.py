"""Files that are not text, known by their first bytes, so that a refusal says what they are."""

import re
from pathlib import Path

from hgf.errors import UserError

SAVE_AS = "Save its text as .txt or .docx, or a table as .csv."
PICTURE = rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*|....ftyp(?:hei|avif|mif)"
RECORDING = rb"RIFF....(?:WAVE|AVI )|ID3[\x02-\x04]|OggS\x00|fLaC|\x00...ftyp|\x1aE\xdf\xa3"
DOCUMENTS = {
    rb"%PDF-": f"is a PDF, which hgf does not read. {SAVE_AS}",
    PICTURE: "is a picture, and hgf reads no words from one. Give a recording, or the text.",
    rb"\{\\rtf": f"is an RTF file, which hgf does not read. {SAVE_AS}",
    rb"\xd0\xcf\x11\xe0": "is an older Office file, or has a password. Save it as .docx or .xlsx.",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a": "is an archive. Unpack it, and give the file inside.",
    rb"PK\x03\x04": (
        "is a zip archive, or a document that is not named .docx or .xlsx. Unpack it, or save it "
        "as one of those."
    ),
}


def require_transcript(path: Path) -> None:
    """Refuse a file that can hold no transcript or table that hgf reads."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise UserError(f"{path}: this kind of workbook cannot be read. Save it as xlsx or CSV.")
    refuse_unread_kinds(path)
    if begins_as_recording(path):
        raise UserError(f"{path} holds sound or video, not text. Give it as the recording.")


def refuse_unread_kinds(path: Path) -> None:
    """Refuse an empty file, or one of a kind that is neither a transcript nor a recording."""
    opening = _opening(path)
    if not opening:
        raise UserError(f"{path} is empty. Export or copy it again.")
    if opening.startswith(b"PK") and path.suffix.lower() in (".docx", ".xlsx"):
        return
    for signature, message in DOCUMENTS.items():
        if re.match(signature, opening, re.DOTALL):
            raise UserError(f"{path} {message}")


def begins_as_recording(path: Path) -> bool:
    return bool(re.match(RECORDING, _opening(path), re.DOTALL))


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)
