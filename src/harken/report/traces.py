"""Streams as SVG paths under their labels, of a bounded size however long the recording."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats, Integers, Seconds
from harken.data.dataset import LabelledRecording
from harken.data.episodes import difference
from harken.data.events import EventLog
from harken.data.recording import Signal, Stream
from harken.data.samples import Samples, in_chunks
from harken.data.timing import MAX_SAMPLE_SPACING_S
from harken.report.timelines import Timeline, timeline
from harken.report.wording import moment

#: The size of a trace's drawing, which is stretched to the page.
COLUMNS, HEIGHT = 700, 100
AXIS_COLOURS = {"x": "#1c2530", "y": "#0b6fd6", "z": "#b4500f"}
_MOST_SENSORS, _MOST_CLOSE_UPS = 24, 3
#: Either side of a label's start, for signals and for events.
_CLOSE_UP_S, _EVENTS_CLOSE_UP_S = 15.0, 3600.0

Span = tuple[float, float]


@dataclass(frozen=True)
class Trace:
    name: str
    #: The range of its values, or nothing for a row that is only on or off.
    scale: str
    #: A path for each colour.
    paths: dict[str, str]


@dataclass(frozen=True)
class Panel:
    labels: Timeline
    traces: list[Trace]


def panels(item: LabelledRecording) -> list[Panel]:
    """All of it, and close-ups if it is too long to show a clock that is a little off."""
    recording, spans_s = item.recording, item.episodes.spans_s
    whole_s = np.r_[recording.span_s, spans_s]
    drawn = [_panel("", item, (whole_s.min(), whole_s.max()))]
    reach_s = _EVENTS_CLOSE_UP_S if recording.only_events else _CLOSE_UP_S
    if whole_s.max() - whole_s.min() > 20 * reach_s:
        within = [
            episode
            for episode in item.episodes.falls or item.episodes
            if recording.start_s + reach_s < episode.start_s < recording.end_s
        ]
        # The first and the last show a clock that drifts.
        picks = np.linspace(0, len(within) - 1, min(len(within), _MOST_CLOSE_UPS)).astype(int)
        for start_s, _, label, _ in (within[pick] for pick in picks):
            title = f"Start of {label}, at {moment(recording.clock, start_s)}"
            drawn.append(_panel(title, item, (start_s - reach_s, start_s + reach_s)))
    return drawn


def _panel(title: str, item: LabelledRecording, span_s: Span) -> Panel:
    episodes = item.episodes.within(*span_s)
    traces = [
        trace for stream in item.recording.streams for trace in _traces(stream, span_s, bool(title))
    ]
    return Panel(timeline(title, {"Labels": episodes}, *span_s, item.recording.clock), traces)


def _traces(stream: Stream, span_s: Span, close_up: bool) -> list[Trace]:
    if isinstance(stream, Signal):
        return [
            _signal(stream, [stream.between(*span_s)] if close_up else in_chunks(stream), span_s)
        ]
    if isinstance(stream, EventLog):
        events = stream.events
        busiest = np.argsort(-np.bincount(events.sensor), kind="stable")[:_MOST_SENSORS]
        return [
            span_trace(events.names[number], _on_s(events.time_s[own], events.value[own]), span_s)
            for number in np.sort(busiest)
            for own in [events.sensor == number]
        ]
    timing = stream.timing
    filmed_s = difference(np.array([[timing.start_s, stream.end_s]]), timing.gaps_s)
    return [span_trace(stream.name, filmed_s, span_s)]


def _columns(time_s: Seconds, span_s: Span) -> Integers:
    share = (time_s - span_s[0]) / (span_s[1] - span_s[0])
    return np.asarray((share * COLUMNS).clip(0, COLUMNS - 1), np.int64)


def _signal(signal: Signal, chunks: Iterable[Samples], span_s: Span) -> Trace:
    paths, (least, most) = envelope(chunks, span_s)
    if not paths:
        return Trace(signal.name, "no data", {})
    scale = f"{least:.3g} to {most:.3g} {signal.kind.unit or ''}"
    return Trace(signal.name, scale, dict(zip(AXIS_COLOURS.values(), paths, strict=True)))


def envelope(
    chunks: Iterable[Samples], span_s: Span, bounds: Span | None = None
) -> tuple[list[str], Span]:
    """A path for each axis, and the values at the bottom and the top.

    Each column reaches from its lowest to its highest value, so no impact is passed over.
    """
    low, high, axes = np.full((COLUMNS, 3), np.inf), np.full((COLUMNS, 3), -np.inf), 0
    for chunk in filter(len, chunks):
        at, firsts = np.unique(_columns(chunk.time_s, span_s), return_index=True)
        low[at] = np.minimum(low[at], np.minimum.reduceat(chunk.values, firsts))
        high[at] = np.maximum(high[at], np.maximum.reduceat(chunk.values, firsts))
        axes = chunk.values.shape[1]
    if not len(filled := np.flatnonzero(np.isfinite(low[:, 0]))):
        return [], (0, 0)
    least, most = bounds or (low[filled].min(), high[filled].max())
    step_s = (span_s[1] - span_s[0]) / COLUMNS
    moves = np.where(
        (np.diff(filled, prepend=-np.inf) - 1) * step_s > MAX_SAMPLE_SPACING_S, "M", "L"
    )

    def heights(values: Floats) -> list[int]:
        return list(
            np.rint(HEIGHT * (most - values[filled]) / max(most - least, 1e-12)).astype(int)
        )

    paths = [
        "".join(
            f"{move}{x} {bottom}V{top}"
            for move, x, bottom, top in zip(
                moves, filled, heights(low[:, axis]), heights(high[:, axis]), strict=True
            )
        )
        for axis in range(axes)
    ]
    return paths, (least, most)


def _on_s(time_s: Seconds, values: Floats) -> Seconds:
    """A switch from on to its next report; a sensor of numbers at each report."""
    if np.isin(values[~np.isnan(values)], (0, 1)).all():
        return np.column_stack([time_s, np.r_[time_s[1:], time_s[-1:]]]).compress(values == 1, 0)
    return np.column_stack([time_s, time_s])


def span_trace(name: str, spans_s: Seconds, span_s: Span) -> Trace:
    shown = _columns(spans_s[(spans_s[:, 1] >= span_s[0]) & (spans_s[:, 0] <= span_s[1])], span_s)
    starts, stops = (
        np.bincount(each, minlength=COLUMNS + 1) for each in (shown[:, 0], shown[:, 1] + 1)
    )
    edges = np.flatnonzero(np.diff(np.cumsum(starts - stops) > 0, prepend=False)).reshape(-1, 2)
    path = "".join(f"M{first} {HEIGHT // 2}H{stop}" for first, stop in edges)
    return Trace(name, "", {AXIS_COLOURS["x"]: path})
