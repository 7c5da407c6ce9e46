"""Sound from a pipe, as it arrives."""

import queue
import threading
from collections.abc import Iterator
from typing import BinaryIO

import av
import numpy as np

from hgf.errors import UserError
from hgf.media.mixing import PEAK, RATE, downmix_weights

# Formats that can be read with no seeking, and that name no other file
FORMATS = "wav,w64,au,flac,ogg,mp3,aac,matroska,webm,nut,mpegts"
MOST_WAITING = 20_000  # Frames, which is some minutes. Past that the writer has to wait.
HINT = "Pipe it as `ffmpeg -i INPUT -f wav -` or `arecord -f S16_LE -r 16000` does."


def read_pipe(source: BinaryIO, apart: bool) -> Iterator[np.ndarray]:
    """Chunks of `source` at 16 kHz, as time by channel. Unless `apart`, channels are mixed to one.

    A thread starts reading at once and does not pause for our work, or a recorder would drop sound.
    """
    waiting: queue.Queue[np.ndarray | Exception | None] = queue.Queue(MOST_WAITING)

    def read() -> None:
        try:
            for chunk in _decoded(source, apart):
                waiting.put(chunk)
            waiting.put(None)
        except Exception as error:  # It is raised again in the caller's thread.
            waiting.put(error)

    def chunks() -> Iterator[np.ndarray]:
        while (chunk := waiting.get()) is not None:
            if isinstance(chunk, Exception):
                raise chunk
            yield chunk

    threading.Thread(target=read, daemon=True).start()
    return chunks()


def _decoded(source: BinaryIO, apart: bool) -> Iterator[np.ndarray]:
    options = {"format_whitelist": FORMATS, "analyzeduration": "1", "max_size": "4096"}
    resampler = av.AudioResampler("flt", rate=RATE)
    try:
        with av.open(source, "r", container_options=options, buffer_size=4096) as container:
            if not container.streams.audio:
                raise UserError(f"Standard input holds no sound. {HINT}")
            for frame in container.decode(audio=0):
                if apart and frame.layout.nb_channels < 2:
                    raise UserError("Speakers from channels need sound with two or more channels.")
                for done in resampler.resample(frame):
                    samples = np.nan_to_num(done.to_ndarray().reshape(done.samples, -1))
                    mixed = samples if apart else samples @ downmix_weights(done.layout)[:, None]
                    yield mixed.clip(-PEAK, PEAK)
    except av.FFmpegError as error:
        raise UserError(f"Standard input cannot be read as sound. {HINT}") from error
