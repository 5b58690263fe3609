"""A lens turns frames into views: the costly step, which everything after it shares."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from harken.data.errors import HarkenError
from harken.data.footage import Footage, Frames, Views
from harken.data.units import Kind
from harken.learning.stored import Arrays

#: From a frame's time and picture to its view, or to None if the picture is blank.
Look = Callable[[float, NDArray[Any]], Any]


class Lens(Protocol):
    @property
    def kind(self) -> Kind: ...

    @property
    def rate_hz(self) -> int:
        """It looks at no more frames a second than this."""
        ...

    def open(self) -> Look:
        """For one camera's frames, in order."""
        ...

    def to_arrays(self) -> Arrays: ...


@dataclass(frozen=True)
class BodyLens:
    """Its views are `Scene`s: body points from BlazePose in colour, or from a depth silhouette."""

    kind: Kind

    @property
    def rate_hz(self) -> int:
        return 10 if self.kind is Kind.VIDEO else 15

    def open(self) -> Look:
        if self.kind is Kind.VIDEO:
            from harken.vision.people import People

            return People()
        from harken.vision.figures import Figures

        return Figures()

    def to_arrays(self) -> Arrays:
        return {}


class Eye:
    """A lens at work on one camera. It picks the frames to look at, and checks them."""

    def __init__(self, lens: Lens, start_s: float) -> None:
        self._lens, self._start_s = lens, start_s
        self._look: Look | None = None
        self.now_s, self._tick = start_s, -1

    def advance(self, now_s: float) -> None:
        self.now_s = max(self.now_s, now_s)

    def views(self, frames: Frames) -> Views:
        times_s, items = [], []
        for time_s, image in frames:
            if not self.now_s <= time_s < math.inf:
                raise HarkenError("Frames must come in time order, and not in the past.")
            self.now_s = time_s
            # A frame that comes a little early for its turn still takes it.
            tick = math.floor((time_s - self._start_s) * self._lens.rate_hz + 0.26)
            if tick > self._tick:
                self._tick, self._look = tick, self._look or self._lens.open()
                view = self._look(since(self._start_s, time_s), self._checked(np.asarray(image)))
                if view is not None:
                    times_s.append(time_s)
                    items.append(view)
        return Views(self._lens, np.array(times_s, np.float64), items)

    def _checked(self, picture: NDArray[Any]) -> NDArray[Any]:
        form = ("uint8", 3, (3,)) if self._lens.kind is Kind.VIDEO else ("uint16", 2, ())
        if (picture.dtype.name, picture.ndim, picture.shape[2:]) != form or not picture.size:
            raise HarkenError(
                f"The model needs {self._lens.kind.description}, and a frame is {picture.dtype} of "
                f"shape {picture.shape}. See harken.Frames."
            )
        return np.ascontiguousarray(picture)


def since(start_s: float, time_s: float) -> float:
    """In tenths of a millisecond, so that a clock's origin leaves no trace in the rounding."""
    return round(time_s - start_s, 4)


def _kept(lens: Lens, footage: Footage) -> Views | None:
    return footage.views if footage.views and footage.views.lens == lens else None


def chunks_for(lens: Lens, footage: Footage) -> Iterator[Frames | Views]:
    """The views that were kept, if they are through this lens, or else the frames."""
    if kept := _kept(lens, footage):
        return iter([kept] if len(kept.time_s) else [])
    return iter(footage)


def all_views(lens: Lens, footage: Footage, start_s: float) -> Views:
    if kept := _kept(lens, footage):
        return kept
    eye = Eye(lens, start_s)
    parts = [views for frames in footage if (views := eye.views(frames)).items]
    time_s = np.array([part.time_s[0] for part in parts], np.float64)
    return Views(lens, time_s, [part.items[0] for part in parts])
