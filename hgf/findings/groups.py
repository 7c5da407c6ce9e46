"""Which group a turn is in: by a table of the user's, a column of its result, or its subfolder."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from hgf.data.turn import Turn
from hgf.errors import UserError
from hgf.files.sheets import Row, column_name, read_rows
from hgf.findings.recordings import Recording, listed
from hgf.results.result import Answer

OF_EVERY_RESULT = ("speaker", "folder", "recording", "dialogue", "language", "model")


class GroupTable:
    """A user's table with a row for each `recording`, or for each recording and `speaker`.

    Attributes:
        columns: Its other columns, such as `condition` or `age`.
    """

    def __init__(self, path: Path, recordings: Sequence[Recording]) -> None:
        rows = read_rows(path, required=["recording"])
        self.columns = [name for name in rows[0].columns if name not in ("recording", "speaker")]
        names = {_folded(recording.name) for recording in recordings}
        self._rows: dict[tuple[str, str], Row] = {}
        for row in rows:
            name = _folded(row.required("recording"))
            if name not in names:  # People write the file's name, with its suffix.
                name = name.removesuffix(PurePosixPath(name).suffix)
            first = self._rows.setdefault((name, _folded(row["speaker"])), row)
            if first is not row:
                raise row.error(f"row {first.number} is for the same recording. Keep one of them.")

        in_table = {name for name, _ in self._rows}
        absent = [found.name for found in recordings if _folded(found.name) not in in_table]
        if absent:
            raise UserError(
                f"{path} has no row for {listed(absent)}. Add one under `recording` for each; "
                "an empty cell beside it puts it in no group."
            )
        self._require_known_speakers(recordings)

    def cell(self, recording: str, speaker: str, column: str) -> str:
        """A speaker's own row comes before the recording's."""
        for whose in (speaker, ""):
            row = self._rows.get((_folded(recording), _folded(whose)))
            if row and row[column]:
                return row[column]
        return ""

    def _require_known_speakers(self, recordings: Sequence[Recording]) -> None:
        by_name = {_folded(recording.name): recording for recording in recordings}
        for (name, speaker), row in self._rows.items():
            if speaker and name in by_name:
                speakers = sorted({turn.speaker for turn, _ in by_name[name].result})
                if speaker not in map(_folded, speakers):
                    raise row.error(
                        f"{row['recording']} has no speaker '{row['speaker']}'. "
                        f"Write one of {listed(speakers)}."
                    )


def grouping_column(by: str, recordings: Sequence[Recording], table: GroupTable | None) -> str:
    """The column that `by` names, as hgf spells it."""
    own = {name for found in recordings for name in found.result.conversation.turns[0].columns}
    known = [*(table.columns if table else ()), *OF_EVERY_RESULT, *sorted(own)]
    name = column_name(by)
    if name not in known:
        raise UserError(
            f"There is no column '{by}' to group by. Choose from {', '.join(known)}; or put it "
            "beside `recording` in a table of your own, and give that as --groups."
        )
    return name


def own_cell(recording: str, turn: Turn, answer: Answer, column: str) -> str:
    """What a result itself says in that column."""
    if column in turn.columns:
        return turn.columns[column]
    cells = {
        "speaker": turn.speaker,
        "folder": recording.split("/")[0] if "/" in recording else "",
        "recording": recording,
        "dialogue": turn.dialogue,
        "language": turn.language,
        "model": answer.model,
    }
    return cells.get(column, "")


def _folded(name: str) -> str:
    """A Mac spells a file's accents apart from their letters, and a spreadsheet does not."""
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")
