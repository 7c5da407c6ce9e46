"""A saved result, read back whole. No model runs, and no recording is opened."""

from dataclasses import replace
from pathlib import Path

from hgf.conversation.conversation import Conversation, with_ids
from hgf.conversation.from_transcript import Records, read_transcript
from hgf.conversation.options import ReadOptions
from hgf.corpora.result_rows import emotion_was_typed_over, probabilities_in
from hgf.data.result_columns import VOTE
from hgf.errors import UserError
from hgf.files.sheets import Row
from hgf.results.result import Answer, Result


def read_result(source: Path | Records, encoding: str | None = None) -> Result:
    """`source` is a file that hgf wrote, in any format, or the rows of one."""
    transcript = read_transcript(source, ReadOptions(encoding=encoding))
    if transcript.result_rows is None:
        raise UserError(f"{transcript.name} is not a result of hgf's. Label it with `hgf predict`.")
    name = source.stem if isinstance(source, Path) else ""
    conversation = Conversation(with_ids(transcript.turns), name, folder=transcript.folder)
    return Result(conversation, [_answer(row) for row in transcript.result_rows])


def _answer(row: Row) -> Answer:
    votes = {c.removeprefix(VOTE): row[c] or None for c in row.columns if c.startswith(VOTE)}
    probabilities = probabilities_in(row)
    answer = Answer(row["emotion"], probabilities, votes, tuple(row["flags"].split()), row["model"])
    likeliest = max(probabilities, key=probabilities.__getitem__, default=answer.emotion)
    if answer.emotion != likeliest and emotion_was_typed_over(row):
        # Reading has moved the person's word to the turn's label.
        answer = replace(answer, emotion=likeliest)
    return answer
