"""From a camera to views. Its frames go no further than this."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from harken.data.errors import HarkenError
from harken.data.extras import require_extra
from harken.data.footage import Footage, Frames
from harken.methods.camera.lenses import Eye, Lens
from harken.monitor.arrivals import Arrival
from harken.readers.cameras import read_camera

log = logging.getLogger(__name__)

_RECONNECT_S = 3.0
#: A camera's clock is set anew when it is off by more.
_DRIFT_S = 2.0
#: When looking is too slow, the oldest frames are dropped, so that an alarm is never late.
_MOST_FRAMES = 30
_SIGN_OF_LIFE_S = 0.5


class CameraFeed:
    """`keep_reading` and `keep_looking` each take a thread. A file plays once, in real time."""

    def __init__(self, home: str, device: str, source: str, lenses: Sequence[Lens], folder: Path):
        require_extra("vision", "av")
        from harken.readers.video_stream import is_stream

        self._home, self._device, self._source, self._lenses = home, device, source, lenses
        self._footage: Footage | None = None
        if not is_stream(source):
            if "://" in source or not (folder / source).exists():
                raise HarkenError("give an rtsp:// address, or a video or folder that is there")
            self._footage = read_camera(folder / source, None).signal
        # Weights that are missing are fetched now, and not when someone walks in.
        for lens in lenses:
            lens.open()
        self._frames, self._ready = deque[Frames](maxlen=_MOST_FRAMES), threading.Event()
        self._latest_s = -math.inf

    def keep_reading(self, stop: threading.Event) -> None:
        has_complained = False
        while not stop.is_set():
            try:
                for time_s, picture in self._timed(stop):
                    self._frames.append(Frames(np.array([time_s]), [picture]))
                    self._ready.set()
                    has_complained = False
            except HarkenError as error:
                if not has_complained:
                    log.error("%s/%s cannot be read: %s", self._home, self._device, error)
                has_complained = True
            stop.wait(None if self._footage else _RECONNECT_S)

    def _timed(self, stop: threading.Event) -> Iterator[tuple[float, ArrayLike]]:
        from harken.readers.video_stream import stream_pictures

        offset_s = math.inf
        for own_s, picture in (
            self._footage.store if self._footage else stream_pictures(self._source)
        ):
            now_s = time.time()
            if own_s is None or abs(own_s + offset_s - now_s) > _DRIFT_S:
                offset_s = now_s - (own_s := own_s or 0.0)
            if stop.wait(own_s + offset_s - now_s if self._footage else 0):
                return
            if own_s + offset_s > self._latest_s:
                self._latest_s = own_s + offset_s
                yield self._latest_s, picture

    def keep_looking(
        self,
        submit: Callable[[Arrival], None],
        on_failure: Callable[[], None],
        stop: threading.Event,
    ) -> None:
        eyes: list[Eye] = []
        told_s = -math.inf
        while not stop.is_set():
            self._ready.wait(_SIGN_OF_LIFE_S)
            self._ready.clear()
            while self._frames and not stop.is_set():
                frames = self._frames.popleft()
                time_s = frames.time_s.item(0)
                try:
                    eyes = eyes or [Eye(lens, time_s) for lens in self._lenses]
                    views = [eye.views(frames) for eye in eyes]
                except Exception:
                    log.exception("%s/%s: a frame was set aside", self._home, self._device)
                    on_failure()
                    eyes = []
                    stop.wait(_RECONNECT_S)
                    continue
                if any(each.items for each in views) or time_s - told_s > _SIGN_OF_LIFE_S:
                    submit(Arrival(self._home, self._device, time.time(), time_s, views=views))
                    told_s = time_s
