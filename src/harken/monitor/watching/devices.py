"""What a wearable or a camera shows of falls, of movement and of itself."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from harken.data.arrays import Seconds
from harken.data.footage import Views
from harken.data.samples import Samples
from harken.data.skeleton import Body, Scene
from harken.data.units import GRAVITY_MPS2, Kind
from harken.methods.contract import Detector, Watch
from harken.methods.needs import MIN_FPS, MIN_RATE_HZ, RATE_TOLERANCE
from harken.methods.wear import WearGate
from harken.monitor.arrivals import Arrival
from harken.monitor.watching.movement import SeenMovement, WornMovement
from harken.monitor.watching.reorder import Reorder
from harken.monitor.watching.worn_falls import CUT_S, Findings, WornFalls

#: Takes what a device has put in order, for the activities.
Forward = Callable[[Kind, Samples | Views], None]

#: All but falls are looked for in batches of this length.
_BATCH_S = 10.0
#: A device is unusable once its data has been so for this long.
_UNUSABLE_S = 30.0
#: The moments of a fall whose body points are kept, from its impact.
_POSED_S = (-3.0, -1.5, -0.8, -0.3, 0.5, 2.0)


class Fitness:
    """Whether falls can be told from what a device sends."""

    def __init__(self) -> None:
        #: Why not, as a clause.
        self.fault: str | None = None
        self.since_s, self.is_known = math.inf, False
        #: Of samples or frames, of late.
        self.rate_hz: float | None = None

    def measure_rate(self, time_s: Seconds) -> float:
        self.rate_hz = (len(time_s) - 1) / float(np.diff(time_s).clip(max=1).sum())
        return self.rate_hz

    def note(self, fault: str | None, start_s: float, end_s: float) -> None:
        self.since_s = min(self.since_s, start_s) if fault else math.inf
        self.fault = fault if end_s - self.since_s >= _UNUSABLE_S else None
        self.is_known = bool(self.fault) or not fault


class Wearable:
    def __init__(self, detector: Detector, forward: Forward, *, shows_posture: bool) -> None:
        self.threshold, self._forward = detector.threshold, forward
        self._orders = defaultdict[Kind, Reorder](Reorder)
        self._falls, self._gate = WornFalls(detector), WearGate(live=True)
        self.movement, self.fitness = WornMovement(shows_posture=shows_posture), Fitness()
        self._batch: list[Samples] = []
        #: When acceleration last came, and when it last came late.
        self.sent_s, self._late_s = -math.inf, math.inf
        #: The time that its messages cover, of late.
        self._covers_s = 0.0

    def take(self, arrival: Arrival) -> Iterator[Findings]:
        for kind, samples in arrival.samples.items():
            late = self._orders[kind].push(samples, arrival.received_s)
            if kind is Kind.ACCELERATION:
                covers_s = samples.time_s.item(-1) - samples.time_s.item(0)
                self.sent_s, self._covers_s = (
                    arrival.received_s,
                    max(covers_s, self._covers_s * 0.9),
                )
                if len(late):
                    self._late_s = arrival.received_s
                    yield self._falls.push_late(late)
        yield from self._pull(arrival.received_s)

    def sweep(self, now_s: float) -> Iterator[Findings]:
        yield from self._pull(now_s)
        patience_s = max(CUT_S, 2.5 * self._covers_s)
        if now_s - self.sent_s > patience_s:
            yield self._falls.stop()
            self.catch_up()
        if now_s - self._late_s > patience_s:
            self._late_s = math.inf
            yield self._falls.stop_late()

    def _pull(self, now_s: float) -> Iterator[Findings]:
        for kind, order in self._orders.items():
            for samples in order.pull(now_s):
                self._forward(kind, samples)
                if kind is Kind.ACCELERATION:
                    yield self._falls.push(samples)
                    self._batch.append(samples)
                    if self._falls.latest_s - self._batch[0].time_s.item(0) >= _BATCH_S:
                        self._check(Samples.join(self._batch))

    def fell(self, time_s: float) -> None:
        self._gate.fell(time_s)

    @property
    def unworn_since_s(self) -> float | None:
        return self._gate.unworn_since_s

    def catch_up(self) -> None:
        """Bring `movement` up to the latest sample."""
        if self._batch:
            self._check(Samples.join(self._batch))

    def _check(self, samples: Samples) -> None:
        self._batch, start_s, end_s = [], samples.time_s.item(0), samples.time_s.item(-1)
        self.movement.push(samples)
        self._gate.push(samples)
        self._gate.take_spans_s(end_s)
        if len(samples) > 1:
            fault = _fault_in(samples, self.fitness.measure_rate(samples.time_s))
            self.fitness.note(fault, start_s, end_s)


def _fault_in(samples: Samples, rate_hz: float) -> str | None:
    if rate_hz < MIN_RATE_HZ * RATE_TOLERANCE:
        return f"it sends {rate_hz:.2g} samples a second, and at least {MIN_RATE_HZ:g} are needed"
    if (samples.values == samples.values[0]).all():
        return "its readings have frozen"
    size_g = math.sqrt(np.square(samples.values).sum(axis=1).mean()) / GRAVITY_MPS2
    if not 0.6 < size_g < 2.5:
        return f"its readings come to {size_g:.2g} g, so gravity is missing or acc_unit is wrong"
    return None


class Camera:
    def __init__(self, detector: Detector, forward: Forward) -> None:
        self.threshold, self._detector, self._forward = detector.threshold, detector, forward
        self._watch: Watch | None = None
        self.movement, self.fitness = SeenMovement(), Fitness()
        #: When it last gave a picture that was not blank.
        self.sent_s = self._until_s = -math.inf
        self._looked_s: list[float] = []
        self._seen = deque[tuple[float, float, tuple[Body, ...]]](maxlen=450)

    def take(self, arrival: Arrival) -> Iterator[Findings]:
        self._watch = self._watch or self._detector.watch(arrival.until_s)
        if arrival.until_s < self._until_s:
            return
        for views in arrival.views:
            self._forward(views.lens.kind, views)
        self._watch.push(self._detector.need.name, views := arrival.views[0])
        for time_s, scene in zip(views.time_s.tolist(), views.items, strict=True):
            self.sent_s = arrival.received_s
            self.movement.push(time_s, scene.bodies if isinstance(scene, Scene) else ())
            self._count(time_s)
            if isinstance(scene, Scene):
                self._seen.append((time_s, scene.aspect, scene.bodies))
        yield self._advance(self._watch, arrival.until_s)

    def sweep(self, now_s: float) -> Iterator[Findings]:
        """A descent that the stream's end cut short is still judged."""
        if self._watch and now_s - CUT_S > self._until_s:
            yield self._advance(self._watch, now_s - CUT_S)

    def poses_around(self, fall_s: float) -> list[Any]:
        """Points alone, and nothing of the picture."""
        times_s = np.array([each[0] for each in self._seen])
        rows = {int(np.abs(times_s - fall_s - s).argmin()) for s in _POSED_S if len(times_s)}
        return [
            [
                time_s,
                aspect,
                [np.nan_to_num(b.points.astype(float)).round(3).tolist() for b in bodies],
            ]
            for time_s, aspect, bodies in (self._seen[row] for row in sorted(rows))
        ]

    def _advance(self, watch: Watch, until_s: float) -> Findings:
        self._until_s = until_s
        watch.advance(until_s)
        return Findings(list(watch.pull()))

    def _count(self, time_s: float) -> None:
        self._looked_s.append(time_s)
        if time_s - (start_s := self._looked_s[0]) >= _BATCH_S:
            fps = self.fitness.measure_rate(np.array(self._looked_s))
            fault = f"only {fps:.2g} frames a second are looked at, and {MIN_FPS:g} are needed"
            self.fitness.note(fault if fps < MIN_FPS * RATE_TOLERANCE else None, start_s, time_s)
            self._looked_s = []
