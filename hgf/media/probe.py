"""What a media file holds, found by decoding the start of each stream."""

import os
from dataclasses import dataclass
from pathlib import Path

import av

from hgf.data.schema import Seconds
from hgf.media.container import UnreadableMedia, open_media, picture_stream


@dataclass(frozen=True)
class Probe:
    exists: bool = True
    duration: Seconds | None = None
    channels: int = 0  # 0: no readable sound
    has_video: bool = False
    audio_fault: str | None = None
    video_fault: str | None = None


def probe(path: Path) -> Probe:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        return Probe(exists=False)
    duration, channels, has_video, audio_fault, video_fault = None, 0, False, None, None
    # Opened twice, so that a broken picture does not cost the sound.
    try:
        with open_media(path) as container:
            duration = container.duration and container.duration / av.time_base
            if container.streams.audio and container.streams.audio[0].codec_context:
                first = next(container.decode(audio=0), None)
                channels = first.layout.nb_channels if first else 0
    except UnreadableMedia as error:
        audio_fault = str(error)
    try:
        with open_media(path) as container:
            if stream := picture_stream(container):
                has_video = next(container.decode(stream), None) is not None
    except UnreadableMedia as error:
        video_fault = str(error)
    return Probe(True, duration, channels, has_video, audio_fault, video_fault)
