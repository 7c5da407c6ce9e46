"""The routes that the app's own page uses, to edit a result and to work through a folder."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from fastapi import APIRouter, HTTPException, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, JSONResponse

from hgf.conversation.options import ReadOptions
from hgf.inference.predictor import Predictor
from hgf.page.render import editor_settings
from hgf.results.result import Result, records
from hgf.service.api import start_on
from hgf.service.documents import Document
from hgf.service.messages import EditedRows, FolderStatus, Status
from hgf.service.state import GivenOptions, NamedDocument, Running, ServedFolder
from hgf.service.uploads import Upload
from hgf.service.wording import in_plain_words
from hgf.service.work import Task

router = APIRouter(prefix="/api", include_in_schema=False)


@router.get("/results/{id}")
def open_result(document: NamedDocument) -> JSONResponse:
    result, revision = document.read()
    content = {
        "revision": revision,
        "rows": records(result.rows()),
        "settings": editor_settings(result),
        "playable": [path is not None for path in document.recordings(result)],
    }
    return JSONResponse(content, headers={"Cache-Control": "no-store"})


@router.get("/results/{id}/revision")
def revision(document: NamedDocument) -> str:
    """An open editor keeps asking. That shows it another tab's edits, and keeps a job alive."""
    return document.revision()


@router.put("/results/{id}")
def save_edits(document: NamedDocument, edited: EditedRows) -> str:
    return document.save(edited.rows, edited.revision)


@router.get("/results/{id}/recordings/{number}")
def play(document: NamedDocument, number: int) -> FileResponse:
    path = dict(enumerate(document.recordings(document.read()[0]))).get(number)
    if path is None:
        raise HTTPException(404, "That recording is not in the folder.")
    return FileResponse(path)


@router.post("/results/{id}/label", status_code=202)
async def label_again(
    document: NamedDocument, service: Running, recording: UploadFile | None = None
) -> Status:
    """Start a job on the edited rows. Without a folder, the page sends the recording again."""
    upload = await run_in_threadpool(Upload.save, recording, None)
    work = partial(_labelled_again, service.model, document, upload)
    return service.jobs.add(start_on(upload, work, service), "").status()


@router.get("/folder")
async def folder_status(folder: ServedFolder) -> FolderStatus:
    return folder.status()


@router.post("/folder/refresh", status_code=204)
async def refresh_folder(folder: ServedFolder) -> None:
    await folder.refresh()


@router.post("/folder/work", status_code=204)
async def label_the_rest(folder: ServedFolder, options: GivenOptions) -> None:
    folder.resume(options)


@router.delete("/folder/work", status_code=204)
async def stop_all(folder: ServedFolder) -> None:
    folder.stop_all()


@router.post("/folder/work/{id}", status_code=204)
async def label_one(id: str, folder: ServedFolder, options: GivenOptions) -> None:
    folder.start(folder.find(id), options)


@router.delete("/folder/work/{id}", status_code=204)
async def stop_one(id: str, folder: ServedFolder) -> None:
    folder.stop(folder.find(id))


def _labelled_again(model: Predictor, document: Document, upload: Upload, task: Task) -> Result:
    """The document's turns with new answers. Their words and speakers are not heard again."""
    result, _ = document.read()
    folder = result.conversation.folder
    rows = records(result.rows())
    may_open = document.may_open_media(result)
    if may_open:  # Rows that come from no file have no folder for their links to start at.
        rows = [row | {"media_folder": str(folder / row.get("media_folder", ""))} for row in rows]
    options = ReadOptions(progress=task.report, follow_paths=may_open)
    with in_plain_words(task, upload.names):
        new = model.read_and_label(upload.media, rows, options)
    # The page takes only the model's columns, and must not be shown a path of ours.
    turns = [replace(turn, columns={}) for turn in new.conversation.turns]
    conversation = replace(new.conversation, turns=turns, recording=None, folder=Path())
    return replace(new, conversation=conversation)
