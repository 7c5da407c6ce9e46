"""The HTTP routes. Each hands its input to the one road of prediction."""

import asyncio
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection

from hgf.conversation.options import ReadOptions, parse_language, parse_speakers
from hgf.results.result import records
from hgf.service.jobs import Jobs
from hgf.service.messages import REFUSALS, About, Rows, Status, Turns
from hgf.service.uploads import Upload
from hgf.service.work import SharedModel, Task, Workers
from hgf.writing.file_formats import Format
from hgf.writing.saving import render

router = APIRouter(prefix="/api", responses=REFUSALS)
TYPES = {"csv": "text/csv", "json": "application/json", "vtt": "text/vtt", "html": "text/html"}
OTHER_TYPE = "text/plain"


@dataclass
class Service:
    model: SharedModel
    whisper: str
    workers: Workers
    jobs: Jobs
    sessions: int = 0


async def _service(connection: HTTPConnection) -> Service:
    return connection.app.state.service


Running = Annotated[Service, Depends(_service)]


async def _start_on_files(
    service: Running,
    recording: UploadFile | None = None,
    transcript: UploadFile | None = None,
    speakers: Annotated[
        str | None, Form(pattern="^(auto|none|channels|tracks|[0-9]{1,2})$")
    ] = None,
    language: Annotated[str | None, Form(max_length=20)] = None,
    encoding: Annotated[str | None, Form(pattern="^[A-Za-z0-9_ -]{1,40}$")] = None,
) -> "Starter":
    options = ReadOptions(
        parse_speakers(speakers), service.whisper, parse_language(language), encoding
    )
    return Starter(service, recording, transcript, options)


@dataclass(frozen=True)
class Starter:
    service: Service
    recording: UploadFile | None
    transcript: UploadFile | None
    options: ReadOptions

    async def start(self) -> Task:
        upload = await run_in_threadpool(Upload.save, self.recording, self.transcript)
        work = partial(upload.answer, self.service.model, self.options)
        task = self.service.workers.start(work, has_media=bool(upload.media))
        task.future.add_done_callback(lambda _: upload.delete())
        return task


Files = Annotated[Starter, Depends(_start_on_files)]


@router.get("/model")
async def model(service: Running) -> About:
    """The model that is loaded."""
    loaded = service.model
    return About(name=loaded.name, labels=loaded.labels, modalities=loaded.modalities)


@router.post("/predict")
async def predict(given: Turns, service: Running, request: Request) -> Rows:
    """A row for each turn of one conversation."""
    turns = [turn.model_dump() for turn in given.turns]
    return await _rows(
        service.workers.start(lambda _: service.model.read_and_label(None, turns, ReadOptions())),
        request,
    )


@router.post("/predict/files")
async def predict_files(files: Files, request: Request) -> Rows:
    """A row for each turn of a recording, a transcript or both. For a long one, start a job."""
    return await _rows(await files.start(), request)


@router.post("/jobs", status_code=202)
async def start_job(files: Files, service: Running) -> Status:
    """As /api/predict/files, but it answers at once. Keep asking for its status, or it stops."""
    return await job_status(service.jobs.add(await files.start()), service)


@router.get("/jobs/{id}")
async def job_status(id: str, service: Running) -> Status:
    task = service.jobs.find(id)
    if not task.future.done():
        state: Literal["running", "waiting"] = "running" if task.future.running() else "waiting"
        return Status(id=id, state=state, progress=task.progress)
    if error := task.future.exception():
        return Status(id=id, state="failed", progress=task.progress, error=str(error))
    return Status(id=id, state="done", progress=1, notes=task.notes)


@router.get(
    "/jobs/{id}/result",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in (*TYPES.values(), OTHER_TYPE)}}},
)
async def job_result(
    id: str,
    service: Running,
    format: Literal["json", "csv", "vtt", "eaf", "textgrid", "html"] = "json",
    media_url: Annotated[
        str | None, Query(pattern=r"^blob:[\w:/.\[\]-]+$", description="What the page plays")
    ] = None,
) -> Response:
    """The rows, in any format that `hgf predict` writes."""
    task = service.jobs.find(id)
    if not task.future.done():
        raise HTTPException(409, "The job has not finished.")
    text = await run_in_threadpool(render, task.future.result(), Format(format), Path())
    return Response(text, media_type=TYPES.get(format, OTHER_TYPE))


@router.delete("/jobs/{id}", status_code=204)
async def delete_job(id: str, service: Running) -> None:
    """Stop the job, and forget its files and its result."""
    service.jobs.delete(id)


async def _rows(task: Task, request: Request) -> Rows:
    """The work stops if its caller goes away."""
    answered, gone = asyncio.ensure_future(task.result()), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answered, gone], return_when=asyncio.FIRST_COMPLETED)
        if not answered.done():
            raise HTTPException(400, "The caller went away.")
        return Rows.model_validate({"rows": records(answered.result().rows()), "notes": task.notes})
    finally:
        task.stop()
        answered.cancel()
        gone.cancel()
