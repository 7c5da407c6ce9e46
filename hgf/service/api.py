"""The routes that label. Each hands its input to the one road of prediction."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, HTTPException, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool

from hgf.conversation.options import ReadOptions
from hgf.results.result import records
from hgf.service.messages import REFUSALS, About, Rows, Status, Turns
from hgf.service.state import GivenOptions, NamedDocument, Running, Service
from hgf.service.uploads import Upload
from hgf.service.wording import in_plain_words
from hgf.service.work import Task
from hgf.writing.file_formats import Format
from hgf.writing.saving import render

router = APIRouter(prefix="/api", responses=REFUSALS)
TYPES = {"csv": "text/csv", "json": "application/json", "vtt": "text/vtt", "html": "text/html"}
OTHER_TYPE = "text/plain"


@router.get("/model")
async def model(service: Running) -> About:
    """The model that is loaded."""
    loaded = service.model
    return About(name=loaded.name, labels=loaded.labels, modalities=loaded.modalities)


@router.post("/predict")
async def predict(given: Turns, service: Running, request: Request) -> Rows:
    """A row for each turn of one conversation."""
    turns = [turn.model_dump() for turn in given.turns]

    def work(task: Task) -> Any:
        with in_plain_words(task, {}):
            return service.model.read_and_label(None, turns, ReadOptions())

    return await _rows(service.workers.start(work), request)


@router.post("/predict/files")
async def predict_files(
    service: Running,
    options: GivenOptions,
    request: Request,
    recording: UploadFile | None = None,
    transcript: UploadFile | None = None,
) -> Rows:
    """A row for each turn of a recording, a transcript or both. For a long one, start a job."""
    upload = await _received(recording, transcript)
    work = partial(upload.answer, service.model, options)
    return await _rows(start_on(upload, work, service), request)


@router.post("/jobs", status_code=202)
async def start_job(
    service: Running,
    options: GivenOptions,
    recording: UploadFile | None = None,
    transcript: UploadFile | None = None,
) -> Status:
    """As /api/predict/files, but it answers at once. Keep asking for its status, or it stops."""
    upload = await _received(recording, transcript)
    work = partial(upload.answer, service.model, options)
    return service.jobs.add(start_on(upload, work, service), upload.name).status()


@router.get("/jobs/{id}")
async def job_status(id: str, service: Running) -> Status:
    return service.jobs.find(id).status()


@router.get(
    "/jobs/{id}/result",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in (*TYPES.values(), OTHER_TYPE)}}},
)
def job_result(
    document: NamedDocument,
    format: Literal["json", "csv", "vtt", "eaf", "textgrid", "html"] = "json",
) -> Response:
    """The rows with any edits, in any format that `hgf predict` writes."""
    result, _ = document.read()
    text = render(result, Format(format), result.conversation.folder)
    return Response(text, media_type=TYPES.get(format, OTHER_TYPE))


@router.delete("/jobs/{id}", status_code=204)
async def delete_job(id: str, service: Running) -> None:
    """Stop the job, and forget its files and its result."""
    service.jobs.delete(id)


def start_on(upload: Upload, work: Callable[[Task], Any], service: Service) -> Task:
    """Begin `work`, and delete the `upload` however that ends."""
    task = service.workers.start(work, hears=bool(upload.media))
    task.future.add_done_callback(lambda _: upload.delete())
    return task


async def _received(recording: UploadFile | None, transcript: UploadFile | None) -> Upload:
    if not any(file and file.filename for file in (recording, transcript)):
        raise HTTPException(422, "Send a recording, a transcript or both.")
    return await run_in_threadpool(Upload.save, recording, transcript)


async def _rows(task: Task, request: Request) -> Rows:
    """Wait for the task's rows. The work stops if its caller goes away."""
    answered = asyncio.ensure_future(task.result())
    gone = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answered, gone], return_when=asyncio.FIRST_COMPLETED)
        if not answered.done():
            raise HTTPException(400, "The caller went away.")
        return Rows.model_validate({"rows": records(answered.result().rows()), "notes": task.notes})
    finally:
        task.stop()
        answered.cancel()
        gone.cancel()
