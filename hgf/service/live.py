"""A WebSocket for one live conversation: a turn in each message, and its row in each reply."""

import asyncio
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from fastapi import APIRouter, WebSocket, WebSocketDisconnect, status
from pydantic import ValidationError

from hgf.errors import UserError
from hgf.inference.live import Live
from hgf.results.result import records
from hgf.service import limits
from hgf.service.messages import LiveTurn, first_fault
from hgf.service.state import Running
from hgf.service.work import Fault, SharedModel, Task

router = APIRouter(prefix="/api")


@router.websocket("/live")
async def live(socket: WebSocket, service: Running) -> None:
    await socket.accept()
    if service.sessions >= limits.SESSIONS:
        full = f"{limits.SESSIONS} live conversations are open already."
        return await socket.close(status.WS_1013_TRY_AGAIN_LATER, full)
    conversation = service.model.live()
    service.sessions += 1
    try:
        with suppress(WebSocketDisconnect):
            while given := await _next_message(socket):
                try:
                    turn = LiveTurn.model_validate_json(given)
                    work = partial(_add, service.model, conversation, turn)
                    reply = await service.workers.start(work).result()
                except ValidationError as error:
                    reply = {"error": first_fault(error.errors())}
                except (UserError, Fault) as error:
                    reply = {"error": str(error)}
                await socket.send_json(reply)
    finally:
        service.sessions -= 1
    return None


async def _next_message(socket: WebSocket) -> str | bytes | None:
    """None once the client has gone, or has been silent for too long."""
    try:
        message = await asyncio.wait_for(socket.receive(), limits.SESSION_IDLE)
    except TimeoutError:
        await socket.close(reason="The conversation was idle.")
        return None
    if message["type"] == "websocket.disconnect":
        return None
    return message.get("text") or message.get("bytes") or " "


def _add(model: SharedModel, conversation: Live, turn: LiveTurn, _: Task) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="hgf-upload-") as folder, model.baton.held():
        media = Path(folder, "turn") if turn.media else None
        if media and turn.media:
            media.write_bytes(turn.media)
        row = conversation.add(turn.text, turn.speaker or "", media, turn.start, turn.end)
    return records(pd.DataFrame([row]))[0]
