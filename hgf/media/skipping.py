"""Decode video faster, by skipping frames that are not wanted and that no other builds on."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from hgf.data.schema import Seconds
from hgf.media.container import clock_origin

PROGRESSIVE = 1  # FFmpeg's field order. Of two fields, one might be skipped and the other kept.
MOST_REORDERED = 16  # H.264's limit on frames that are decoded ahead of their turn
SLACK: Seconds = 1e-4


def decode_around(
    container: InputContainer, stream: VideoStream, moments: Sequence[Seconds]
) -> Iterator[av.VideoFrame]:
    """Decode `stream`, leaving out some frames but never one on show at the sorted `moments`."""
    decoder = stream.codec_context
    # In HEVC, a frame that is marked as no reference may still be one for another layer.
    if decoder.name != "h264" or decoder.field_order != PROGRESSIVE:
        yield from container.decode(stream)
        return
    origin = clock_origin(container)
    recent = deque[Seconds](maxlen=MOST_REORDERED)
    for packet in container.demux(stream):
        unseen = False
        if packet.pts is not None:
            comes_on = float(packet.pts * packet.time_base) - origin
            # A frame that can be skipped is stored after a later one, which bounds its time.
            goes_off = min((time for time in recent if time > comes_on), default=None)
            recent.append(comes_on)
            if goes_off is not None:
                first = bisect_left(moments, comes_on - SLACK)
                last = bisect_left(moments, goes_off + SLACK)
                unseen = first == last  # No moment falls while it is on show.
        decoder.skip_frame = "NONREF" if unseen else "DEFAULT"
        yield from stream.decode(packet)
