"""The rows inside a result's web page, which its script shows and saves again."""

import json
import re
from collections.abc import Sequence

from hgf.data.result_columns import Record, without_other_columns
from hgf.formats import json_rows

OPENING = '<script type="application/json" id="hgf-rows">'
ELEMENT = re.compile(f"{re.escape(OPENING)}(.*?)</script>", re.DOTALL)


def write(records: Sequence[Record]) -> str:
    """The element that holds the rows."""
    rows = json.dumps([*map(without_other_columns, records)], ensure_ascii=False)
    return OPENING + rows.replace("<", r"\u003c") + "</script>"  # No word can end the element.


def read(text: str) -> list[Record] | None:
    """None for a page that holds no rows."""
    element = ELEMENT.search(text)
    return json_rows.read(element[1]) if element else None
