"""Compiled code is loaded, or made, on first use. That must not be when someone falls."""

from collections.abc import Iterable

from harken.data.recording import Signal
from harken.data.units import Kind
from harken.datasets.simulation import simulate
from harken.methods.tracker import Tracker
from harken.monitor.watching.plan import HomePlan


def warm_up(plans: Iterable[HomePlan]) -> None:
    (signal,) = simulate().recording.streams
    assert isinstance(signal, Signal)
    samples, done = signal[:], set[object]()
    for plan in plans:
        for detector in plan.detectors.values():
            if detector.need.kind is Kind.ACCELERATION and type(detector) not in done:
                done.add(type(detector))
                watch = detector.watch(0.0)
                watch.push(detector.need.name, samples)
                list(watch.pull())
        for model in (each.model for each in plan.activities.values()):
            if all(need.kind.is_worn for need in model.needs) and model.recognizer not in done:
                done.add(model.recognizer)
                tracker = Tracker(model, 0.0)
                for need in model.needs:
                    tracker.push(need.name, samples)
