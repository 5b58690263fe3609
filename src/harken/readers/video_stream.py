"""A live camera's frames, by RTSP."""

from collections.abc import Iterator

import av

from harken.data.errors import HarkenError
from harken.readers.pictures import MAX_PIXELS
from harken.readers.video import Picture

#: Over TCP no packet is lost, and nothing but this camera is ever opened.
_OPTIONS = {"rtsp_transport": "tcp", "protocol_whitelist": "rtsp,rtsps,rtp,tcp,tls"}
_TIMEOUT_S = 10.0


def is_stream(source: str) -> bool:
    return source.startswith(("rtsp://", "rtsps://"))


def stream_pictures(url: str) -> Iterator[tuple[float | None, Picture]]:
    """With the camera's own times. Errors never repeat the address, which may hold a password."""
    try:
        with av.open(url, container_options=_OPTIONS, timeout=_TIMEOUT_S) as container:
            if not container.streams.video:
                raise HarkenError("it sends no video")
            stream = container.streams.video[0]
            stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
            pixel_aspect = float(stream.sample_aspect_ratio or 1)
            for frame in container.decode(stream):
                yield frame.time, Picture(frame, pixel_aspect)
    except av.FFmpegError as error:
        raise HarkenError(str(error.strerror)) from None
