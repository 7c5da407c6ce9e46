"""What the API takes and gives, as OpenAPI describes it."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from hgf.files.text import MAX_CHARACTERS
from hgf.service import limits
from hgf.service.wording import is_about_waiting
from hgf.service.work import Task

State = Literal["waiting", "running", "done", "failed", "stopped"]
Time = Annotated[float, Field(ge=0, le=1e7, allow_inf_nan=False, description="In seconds")]


class GivenTurn(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    text: str = Field(max_length=MAX_CHARACTERS, examples=["We won!"])
    speaker: str | None = Field(None, max_length=200)
    start: Time | None = None
    end: Time | None = None


class LiveTurn(GivenTurn):
    text: str = Field("", max_length=MAX_CHARACTERS)
    media: Base64Bytes | None = None  # A file of just this turn


class Turns(BaseModel):
    model_config = ConfigDict(extra="forbid")

    turns: list[GivenTurn] = Field(min_length=1, max_length=limits.TURNS)


class Row(BaseModel):
    """It also has `p_<label>` for each label, and `vote_<modality>` for each modality."""

    model_config = ConfigDict(extra="allow")

    start: float | None
    end: float | None
    speaker: str
    text: str
    emotion: str
    flags: str


class Rows(BaseModel):
    rows: list[Row]
    notes: list[str]


class Status(BaseModel):
    id: str
    name: str
    state: State
    progress: float = Field(default=0, description="The share of the recording heard so far")
    error: str | None = None
    notes: list[str] = []
    edited: bool = False

    @classmethod
    def of(cls, task: Task, id: str, name: str, edited: bool = False) -> "Status":
        """How `task` stands now."""
        status = cls(id=id, name=name, state="waiting", progress=task.progress, edited=edited)
        if not task.future.done():
            status.state = "running" if task.future.running() else "waiting"
            status.notes = [note for note in task.notes if is_about_waiting(note)]
        elif error := task.future.exception():
            status.state = "failed"
            status.error = str(error)
        else:
            status.state = "done"
            status.progress = 1
            status.notes = [note for note in task.notes if not is_about_waiting(note)]
        return status


class FolderItem(Status):
    has_source: bool  # A result may be all that the folder holds of a conversation.


class FolderStatus(BaseModel):
    items: list[FolderItem]
    left_out: list[str]


class EditedRows(BaseModel):
    revision: str
    rows: list[dict[str, str | float | None]] = Field(min_length=1)


class About(BaseModel):
    name: str
    labels: list[str]
    modalities: list[str]


class Refusal(BaseModel):
    detail: str


REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": meaning}
    for status, meaning in {
        400: "The body cannot be parsed",
        401: "The token is missing",
        404: "No such job",
        409: "The job has not finished",
        413: "Past the limit on size",
        422: "The input is not usable; `detail` says why",
        429: "The queue is full",
    }.items()
}


def first_fault(faults: Sequence[Mapping[str, Any]]) -> str:
    """Where it is and what is wrong, without quoting the input."""
    place = ".".join(ascii(part).strip("'") for part in faults[0]["loc"] if part != "body")
    return f"{place or 'The message'}: {faults[0]['msg']}."
