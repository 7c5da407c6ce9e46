"""JSON: a list with an object for each row."""

import json
from collections.abc import Sequence

from hgf.data.result_columns import Record, is_result


def write(records: Sequence[Record]) -> str:
    return json.dumps(records, indent=1, ensure_ascii=False) + "\n"


def read(text: str) -> list[Record] | None:
    """None for JSON that hgf did not write, which the transcript reader then takes."""
    if '"emotion"' not in text:
        return None
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return None
    rows = content.get("rows") if isinstance(content, dict) else content  # As the HTTP API answers
    if isinstance(rows, list) and rows and isinstance(rows[0], dict) and is_result(rows[0]):
        return rows
    return None
