"""Values as people write them in a table. Each parser's ValueError says what it expected."""

import re
import unicodedata
from datetime import timedelta
from typing import Any

from hgf.data.schema import Box, Gender, Seconds, Split
from hgf.files.text import clean_text

SPLIT_NAMES: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}
GENDER_NAMES: dict[str, Gender] = {
    **dict.fromkeys(("f", "female", "w", "woman"), "female"),
    **dict.fromkeys(("m", "male", "man"), "male"),
}
CHECKED_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "1", "x"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
}
NUMBER = re.compile(r"(?:\+(?=\d))?(-?\d+)(?:\.0+|(\.\d*[1-9])0*)?")
TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?\s*s?")


def value_text(value: Any) -> str:
    """A value from Python or a workbook, as it would be typed. None and NaN are empty."""
    if value is None or isinstance(value, str | int):
        return "" if value is None else str(value)
    from pandas import isna
    from pandas.api.types import is_float, is_list_like

    if is_list_like(value):
        return " ".join(map(value_text, value))
    if isna(value):
        return ""
    value = value.total_seconds() if isinstance(value, timedelta) else value
    # One empty cell turns a DataFrame's column of whole numbers into floats.
    return str(value).removesuffix(".0") if is_float(value) else str(value)


def parse_time(text: str) -> Seconds:
    match = TIME.fullmatch(text)
    if not match:
        raise ValueError("Write seconds, such as 62.5, or h:mm:ss.mmm.")
    hours, minutes, seconds, exponent = match.groups(default="")
    seconds = seconds.replace(",", ".") + exponent
    return round(3600 * int(hours or 0) + 60 * int(minutes or 0) + float(seconds), 6)


def parse_count(text: str) -> int:
    match = re.fullmatch(r"(\d{1,18})(?:[.,]0*)?", text)
    if not match:
        raise ValueError("Write a whole number from 0 up.")
    return int(match[1])


def parse_number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ValueError("Write a number, such as 0.5.") from None


def parse_checked(text: str) -> bool:
    if text.casefold() not in CHECKED_WORDS:
        raise ValueError("Write yes or no, or leave it empty.")
    return CHECKED_WORDS[text.casefold()]


def parse_label(text: str) -> str:
    """One spelling for a word in any case, width or spacing, and for a number in any form."""
    plain = unicodedata.normalize("NFKC", parse_name(text)).casefold()
    label = " ".join(plain.split()).rstrip(". ") or plain
    number = NUMBER.fullmatch(label)
    return f"{number[1]}{number[2] or ''}" if number else label


def parse_name(text: str) -> str:
    """An id or a speaker, repaired as words are."""
    return clean_text(text)


def parse_path(text: str) -> str:
    if re.match(r"[a-zA-Z][\w+.-]+://", text):
        raise ValueError("That is a URL. Download the file and give its path.")
    if "\0" in text:
        raise ValueError("A path cannot hold a null character.")
    return text.strip('"').replace("\\", "/")  # Windows' "Copy as path" adds the quotes.


def split_named_in(name: str) -> Split | None:
    """The one split that a file's, folder's or sheet's name holds as a word."""
    words = (word.lower().removesuffix("set") for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", name))
    named = {SPLIT_NAMES[word] for word in words if word in SPLIT_NAMES}
    return named.pop() if len(named) == 1 else None


def parse_split(text: str) -> Split:
    if parse_label(text) not in SPLIT_NAMES:
        raise ValueError("Write train, dev or test.")
    return SPLIT_NAMES[parse_label(text)]


def parse_gender(text: str) -> Gender | None:
    """Anything else is left out of the two-class gender task."""
    return GENDER_NAMES.get(parse_label(text))


def parse_box(text: str) -> Box:
    expected = ValueError("Write x y w h as fractions of the frame, such as 0.5 0 0.5 1.")
    parts = [part.strip(",") for part in text.strip("[]()").replace(";", " ").split()]
    if len(parts) == 1:
        parts = parts[0].split(",")
    try:
        x, y, width, height = (float(part.replace(",", ".")) for part in parts)
    except ValueError:
        raise expected from None
    rounding = 0.011
    inside = 0 <= x < 1 and 0 <= y < 1 and max(x + width, y + height) <= 1 + rounding
    if not (inside and width > 0 and height > 0):
        raise expected
    return x, y, width, height


def parse_channel(text: str) -> int:
    sides = {"l": 0, "left": 0, "r": 1, "right": 1}
    return sides[parse_label(text)] if parse_label(text) in sides else parse_count(text)
