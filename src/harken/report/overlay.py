"""A video of what a model saw and said: body points, ignored zones and the label."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from harken.data.episodes import FALL, NO_DATA
from harken.data.errors import HarkenError
from harken.data.progress import progress
from harken.data.recording import Recording
from harken.data.skeleton import Body
from harken.data.timing import MAX_SAMPLE_SPACING_S
from harken.methods.model import Model
from harken.methods.needs import find_footage, streams_at_hand
from harken.methods.prediction import gather, updates
from harken.methods.tracker import Update
from harken.readers.pictures import shown_size
from harken.vision.drawing import Picture, depth_picture, draw_body, draw_zone, fitted

_TICKS_A_SECOND = 90_000
_LEAST_SIDE_PX = 480
_FALL_SHOWN_S = 5.0
_BLANK, _BANNER, _ALARM = (32, 36, 42), (20, 22, 26), (196, 30, 40)


class Overlay:
    """Predicts when it is made, keeping only the body points; `write` reads the frames again.

    Of several cameras, the first is drawn.
    """

    def __init__(self, model: Model, recording: Recording, *, live: bool, blank: bool) -> None:
        if not (cameras := [need for need in model.needs if need.kind.from_camera]):
            raise HarkenError(f"{model.name} reads no camera, so it has no overlay to draw.")
        at_hand = streams_at_hand(recording, cameras)
        self._camera = next((need for need in cameras if need.name in at_hand), cameras[0])
        self._model, self._blank = model, blank
        self._footage = find_footage(recording, self._camera)
        self._seen_s: list[float] = []
        self._bodies: list[tuple[Body, ...]] = []
        self.prediction = gather(
            model, recording, map(self._noting, updates(model, recording, live=live))
        )

    def _noting(self, update: Update) -> Update:
        if update.views and update.camera == self._camera.name and self._model.sees_people:
            self._seen_s += update.views.time_s.tolist()
            self._bodies += [scene.bodies for scene in update.views.items]
        return update

    def write(self, file: BinaryIO) -> None:
        import av

        width, height = shown_size(*self._footage.size)
        scale = max(_LEAST_SIDE_PX / max(width, height, 1), 1)
        size = (2 * max(round(width * scale / 2), 8), 2 * max(round(height * scale / 2), 8))
        start_s, tick = self._footage.timing.start_s, Fraction(1, _TICKS_A_SECOND)
        with av.open(file, "w", "mp4") as container:
            rate = Fraction(self._footage.timing.rate_hz).limit_denominator(1001)
            stream = container.add_stream("h264", rate, {"preset": "veryfast"})
            encoder = stream.codec_context
            encoder.width, encoder.height = size
            encoder.pix_fmt, encoder.time_base = "yuv420p", tick
            last = -1
            for time_s, picture in progress(self._pictures(size), "Overlay", len(self._footage)):
                frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
                last = max(round((time_s - start_s) * _TICKS_A_SECOND), last + 1)
                frame.pts, frame.time_base = last, tick
                container.mux(stream.encode(frame))
            container.mux(stream.encode())

    def _pictures(self, size: tuple[int, int]) -> Iterator[tuple[float, Picture]]:
        episodes, store = self.prediction.episodes, self._footage.store
        activities, falls = episodes.activities, episodes.falls
        starts_s, falls_s = ([each.start_s for each in some] for some in (activities, falls))
        # A blank overlay never decodes a frame, so none can leak into it.
        for time_s, image in ((s, None) for s in store.time_s.tolist()) if self._blank else store:
            if image is None:
                picture = np.full((*size[::-1], 3), _BLANK, np.uint8)
            else:
                pixels = np.asarray(image)
                picture = fitted(pixels if pixels.ndim == 3 else depth_picture(pixels), size)
            for zone in self._model.zones:
                draw_zone(picture, zone)
            row = bisect_right(self._seen_s, time_s) - 1
            if row >= 0 and time_s - self._seen_s[row] < MAX_SAMPLE_SPACING_S:
                for body in self._bodies[row]:
                    draw_body(picture, body)
            label = (
                activities[max(bisect_right(starts_s, time_s) - 1, 0)].label
                if activities
                else NO_DATA
            )
            fell = bisect_right(falls_s, time_s) > bisect_right(falls_s, time_s - _FALL_SHOWN_S)
            banner = _banner(f"{FALL.upper()} · {label}" if fell else label, fell, max(size) // 22)
            corner = picture[: len(banner), : banner.shape[1]]
            corner[:] = banner[: len(corner), : corner.shape[1]]
            yield time_s, picture


@lru_cache(64)
def _banner(text: str, alarm: bool, size_px: int) -> NDArray[Any]:
    """In Matplotlib's font, as OpenCV's own has few letters."""
    from matplotlib.font_manager import findfont
    from PIL import Image, ImageDraw, ImageFont

    font = ImageFont.truetype(findfont("DejaVu Sans"), size_px)
    text = unicodedata.normalize("NFC", " ".join(text[:80].split()))
    size = (round(font.getlength(text)) + size_px, round(1.7 * size_px))
    banner = Image.new("RGB", size, _ALARM if alarm else _BANNER)
    ImageDraw.Draw(banner).text((size_px / 2, size[1] / 2), text, "white", font, anchor="lm")
    return np.asarray(banner)
