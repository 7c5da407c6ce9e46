"""What the routes share, and the arguments that several of them take."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Form, HTTPException
from starlette.requests import HTTPConnection

from hgf.conversation.options import ReadOptions
from hgf.service.documents import Document
from hgf.service.folder import Folder
from hgf.service.jobs import Jobs
from hgf.service.work import SharedModel, Workers


@dataclass
class Service:
    """One running app. `sessions` counts its live conversations."""

    model: SharedModel
    whisper: str
    workers: Workers
    jobs: Jobs
    folder: Folder | None = None
    sessions: int = 0


async def _service(connection: HTTPConnection) -> Service:
    return connection.app.state.service


Running = Annotated[Service, Depends(_service)]


async def _options(
    service: Running,
    speakers: Annotated[
        str | None, Form(pattern="^(auto|none|channels|tracks|[0-9]{1,2})$")
    ] = None,
    language: Annotated[str | None, Form(max_length=20)] = None,
    encoding: Annotated[str | None, Form(pattern="^[A-Za-z0-9_ -]{1,40}$")] = None,
    columns: Annotated[
        str, Form(max_length=1000, pattern="^([^=,]+=[^,]*(,|$))*$", examples=["text=Said"])
    ] = "",
) -> ReadOptions:
    pairs = (pair.split("=", 1) for pair in columns.split(",") if pair)
    named = {ours.strip(): theirs.strip() for ours, theirs in pairs}
    return ReadOptions.parse(speakers, service.whisper, language, encoding, named)


async def _document(id: str, service: Running) -> Document:
    if service.folder and id in service.folder.documents:
        return service.folder.documents[id]
    return service.jobs.find(id).document()


async def _folder(service: Running) -> Folder:
    if not service.folder:
        raise HTTPException(404, "The app was started without a folder.")
    return service.folder


GivenOptions = Annotated[ReadOptions, Depends(_options)]
NamedDocument = Annotated[Document, Depends(_document)]
ServedFolder = Annotated[Folder, Depends(_folder)]
