"""The verbs that take one recording."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harken.data.errors import HarkenError
from harken.data.files import PathLike, write_atomically
from harken.data.recording import Recording
from harken.methods import prediction
from harken.methods.model import Model
from harken.methods.model_file import load_model
from harken.methods.prediction import Prediction
from harken.readers.options import ReadOptions
from harken.readers.recordings import read_recording

if TYPE_CHECKING:
    from harken.ambient.routine import Routine
    from harken.methods.gait import Gait


def read(source: Any, *, name: str | None = None, **options: Any) -> Recording:
    """Read one recording.

    An array has a row a sample: time in seconds (or pass `rate_hz`), acceleration x, y, z, and
    perhaps angular rate x, y, z. Or it holds frames, as `Frames` describes them: pass `fps`.
    """
    return read_recording(source, ReadOptions(**options), name)


def model_of(model: Model | PathLike) -> Model:
    return load_model(model) if isinstance(model, str | os.PathLike) else model


def predict(
    model: Model | PathLike,
    source: Any,
    *,
    live: bool = False,
    fall_threshold: float | None = None,
    ignore_zones: Sequence[Sequence[float] | str] | None = None,
    overlay: PathLike | None = None,
    blank: bool = False,
    **options: Any,
) -> Prediction:
    """The activities and falls in one recording. `live` gives what a live tracker would say.

    For a camera, `ignore_zones` are as in `Model.ignoring_zones`, and `overlay` is an MP4 file to
    write, with the body points and the label drawn over the frames or on a `blank` background.
    """
    chosen = model_of(model).with_fall_threshold(fall_threshold).ignoring_zones(ignore_zones)
    recording = read(source, **options)
    if overlay is None:
        return prediction.predict(chosen, recording, live=live)
    from harken.report.overlay import Overlay

    if isinstance(source, str | os.PathLike) and Path(overlay).resolve() == Path(source).resolve():
        raise HarkenError(f"{overlay} is the input, and would be lost. Name another file.")
    drawn = Overlay(chosen, recording, live=live, blank=blank)
    write_atomically({Path(overlay): drawn.write})
    return drawn.prediction


def routine(source: Any, **options: Any) -> "Routine":
    """A resident's days from home sensor events alone, and the silences that were unusual."""
    from harken.ambient.routine import routine_of

    return routine_of(read(source, **options))


def analyze_gait(source: Any, *, height_m: float | None = None, **options: Any) -> "Gait":
    """The steps and walking bouts in acceleration with gravity, however the device was turned.

    With the person's `height_m` and a device on the lower back, also stride length and speed.
    """
    from harken.methods.gait import gait_of
    from harken.methods.gait_tracker import check_height

    check_height(height_m)
    return gait_of(read(source, **options), height_m)
