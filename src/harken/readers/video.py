"""Video files through PyAV, with their own timestamps and rotation."""

import heapq
import io
import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video import VideoFrame, VideoStream
from numpy.typing import NDArray

from harken.data.arrays import Integers, Seconds
from harken.data.errors import HarkenError, warn
from harken.data.footage import Footage
from harken.data.units import Kind
from harken.readers.pictures import MAX_PIXELS, check_size, shown_size

#: A playlist under a video's name must not make FFmpeg open other files, or the network.
_ONLY_THIS_FILE = {"protocol_whitelist": "none"}
#: Containers round their length, and sound may run on a little.
_LENGTH_SLACK_S = 0.5
#: Frames are stored out of order by no more than either of these.
_MOST_REORDERED, _RESTART_S = 8, 2.0


@dataclass(frozen=True)
class Picture:
    """A decoded frame, converted only if it is looked at."""

    frame: VideoFrame
    pixel_aspect: float

    @property
    def kind(self) -> Kind:
        parts = self.frame.format.components
        return Kind.DEPTH if len(parts) == 1 and parts[0].bits == 16 else Kind.VIDEO

    @property
    def size(self) -> tuple[int, int]:
        width, height = round(self.frame.width * self.pixel_aspect), self.frame.height
        return (height, width) if self._quarter_turns % 2 else (width, height)

    @property
    def _quarter_turns(self) -> int:
        return round(self.frame.rotation / 90)

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        if self.kind is Kind.DEPTH:
            pixels = self.frame.to_ndarray(format="gray16le")
        else:
            width, height = shown_size(self.frame.width * self.pixel_aspect, self.frame.height)
            pixels = self.frame.to_ndarray(
                format="rgb24", width=width, height=height, interpolation="AREA", threads=1
            )
        return np.ascontiguousarray(np.rot90(pixels, self._quarter_turns), dtype)


@contextmanager
def _opened(source: Path | bytes, place: str) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        with (
            source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file,
            av.open(file, "r", container_options=_ONLY_THIS_FILE) as box,
        ):
            cover = av.stream.Disposition.attached_pic
            streams = [
                s for s in box.streams.video if s.codec_context and not s.disposition & cover
            ]
            if not streams:
                sound = (
                    "only sound" if box.streams.audio else "no readable video, and may be cut off"
                )
                raise HarkenError(f"{place}: it holds {sound}. Export it again, with the video.")
            decoder = streams[0].codec_context
            check_size(place, decoder.width, decoder.height)
            decoder.options, decoder.thread_type = {"max_pixels": str(MAX_PIXELS)}, "AUTO"
            yield box, streams[0]
    except (av.FFmpegError, OSError) as error:
        raise HarkenError(
            f"{place}: damaged, cut off or not a video ({error.strerror}). Export or copy it again."
        ) from error


def _packets(container: InputContainer, stream: VideoStream) -> Iterator["av.Packet[Any]"]:
    """Those that can be read. What is missing after them shows in the times."""
    try:
        yield from (packet for packet in container.demux(stream) if packet.size)
    except av.FFmpegError:
        return


@dataclass(frozen=True, eq=False)
class VideoFile:
    source: Path | bytes
    place: str
    time_s: Seconds
    #: For each packet in the order of the file, its row in `time_s`.
    rows: Integers
    #: What decoding has found to be wrong.
    damage: set[str] = field(default_factory=set)

    def __iter__(self) -> Iterator[tuple[float, Picture]]:
        sound, last = np.zeros(len(self.time_s), np.bool_), -1
        with _opened(self.source, self.place) as (container, stream):
            pixel_aspect = float(stream.sample_aspect_ratio or 1)
            for row, frame in _in_order(self._decoded(container, stream)):
                if row > last:
                    last, sound[row] = row, not frame.is_corrupt
                    yield float(self.time_s[row]), Picture(frame, pixel_aspect)
        if last < 0:
            raise HarkenError(f"{self.place}: damaged; no frame can be decoded. Copy it again.")
        # Many encoders leave a frame or two at the start that nobody can show.
        if len(lost_s := self.time_s[2:][~sound[2:]]):
            message = (
                f"{self.place}: damaged from {lost_s[0]:.1f} to {lost_s[-1]:.1f} s, in "
                f"{len(lost_s):,} of {len(sound):,} frames. A fall there may be missed."
            )
            self.damage.add(message)
            warn(message)

    def _decoded(self, container: InputContainer, stream: VideoStream) -> Iterator[VideoFrame]:
        """Each frame's `pts` is its packet's row."""
        rows = map(int, self.rows)
        for packet in chain(_packets(container, stream), [None]):
            if packet is not None:
                packet.pts = packet.dts = None if packet.is_discard else next(rows, None)
            with suppress(av.FFmpegError):
                yield from stream.codec_context.decode(packet)


def _in_order(frames: Iterator[VideoFrame]) -> Iterator[tuple[int, VideoFrame]]:
    """A decoder gives frames in the order of showing, but some files stamp them in another."""
    waiting, rows = deque[VideoFrame](), list[int]()
    for frame in frames:
        if frame.pts is not None:
            waiting.append(frame)
            heapq.heappush(rows, frame.pts)
        if len(waiting) > _MOST_REORDERED:
            yield heapq.heappop(rows), waiting.popleft()
    yield from zip(sorted(rows), waiting, strict=True)


def read_video(source: Path | bytes, place: str, fps: float | None = None) -> Footage:
    """Times count from the first frame. 16-bit grey is depth in millimetres."""
    with _opened(source, place) as (container, stream):
        stamps_s = np.fromiter(_stamps_s(container, stream), np.float64)
        stated_s = 0.0 if fps else _stated_length_s(container, stream)
    if not len(stamps_s):
        raise HarkenError(f"{place}: cut off before its first frame. Export or copy it again.")
    if not fps and np.isnan(stamps_s).any():
        raise HarkenError(f"{place}: its frames have no times. Pass --fps.")
    order = np.argsort(stamps_s, kind="stable")
    time_s = np.arange(len(order)) / fps if fps else (stamps_s[order] - stamps_s.min()).round(6)
    store = VideoFile(source, place, time_s, np.argsort(order))
    _, first = next(iter(store))
    footage = Footage(first.kind, store, first.size, damage=store.damage)
    if stated_s <= footage.end_s + _LENGTH_SLACK_S:
        return footage
    doubt = (
        f"{place}: it seems cut off, as its frames end at {footage.end_s:.1f} of {stated_s:.1f} s. "
        "The rest is no_data."
    )
    return replace(footage, doubts=(doubt,), stated_end_s=stated_s)


def _stamps_s(container: InputContainer, stream: VideoStream) -> Iterator[float]:
    """Each packet's time, or NaN. A clock that starts again, in joined files, runs on."""
    tick_s, offset_s, due_s = float(stream.time_base or math.nan), 0.0, math.nan
    for packet in _packets(container, stream):
        if not packet.is_discard:
            stamp = packet.dts if packet.pts is None else packet.pts
            stamp_s = due_s if stamp is None else stamp * tick_s + offset_s
            if stamp_s < due_s - _RESTART_S:
                offset_s, stamp_s = offset_s + due_s - stamp_s, due_s
            due_s = float(np.fmax(due_s, stamp_s + (packet.duration or 1) * tick_s))
            yield stamp_s


def _stated_length_s(container: InputContainer, stream: VideoStream) -> float:
    tick_s = float(stream.time_base or 0)
    if container.format.name == "avi":
        return stream.frames * tick_s
    if stream.duration:
        return stream.duration * tick_s
    # Matroska states one length for all its streams, which counts from zero.
    return (container.duration or 0) / av.time_base - (stream.start_time or 0) * tick_s
