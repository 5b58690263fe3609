"""Test recordings as other devices would have made them, and as users would have cut them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from harken.data.dataset import Dataset, LabelledRecording
from harken.data.recording import Signal
from harken.data.samples import Samples
from harken.data.units import Kind
from harken.motion.augmentation import sampled_at, turned

Change = Callable[[Samples, LabelledRecording, np.random.Generator], Samples]


def changed(dataset: Dataset, change: Change) -> Dataset:
    """Every stream of a recording gets the same random numbers, as one device would."""

    def stream(signal: Signal, item: LabelledRecording, number: int) -> Signal:
        samples = change(signal[:], item, np.random.default_rng([99, number]))
        return replace(signal, store=samples, to_si=1.0)

    items = []
    for number, item in enumerate(dataset):
        streams = tuple(stream(signal, item, number) for signal in item.recording.streams)
        items.append(replace(item, recording=replace(item.recording, streams=streams)))
    return replace(dataset, items=tuple(items))


def acceleration_only(dataset: Dataset) -> Dataset:
    def only(item: LabelledRecording) -> LabelledRecording:
        streams = tuple(s for s in item.recording.streams if s.kind is Kind.ACCELERATION)
        return replace(item, recording=replace(item.recording, streams=streams))

    return replace(dataset, items=tuple(map(only, dataset)))


def at_rate(rate_hz: float) -> Change:
    return lambda samples, _, rng: sampled_at(samples, rate_hz, rng.random())


def turned_any_way(range_g: float = np.inf) -> Change:
    return lambda samples, _, rng: turned(samples, rng, range_g)


def tilted(samples: Samples, _: LabelledRecording, rng: np.random.Generator) -> Samples:
    """By 20 degrees about a random axis."""
    axis = rng.normal(size=3)
    rotation = Rotation.from_rotvec(20 * axis / np.linalg.norm(axis), degrees=True)
    return Samples(samples.time_s, rotation.apply(samples.values))


def lossy(samples: Samples, _: LabelledRecording, rng: np.random.Generator) -> Samples:
    """With a third of the samples lost at random."""
    return samples[rng.random(len(samples)) > 1 / 3]


def ending_after_impact(samples: Samples, item: LabelledRecording, _: object) -> Samples:
    """Falls end a second after their hardest impact."""
    if not item.falls:
        return samples
    impact_s = samples.time_s[np.linalg.norm(samples.values, axis=1).argmax()]
    return samples[samples.time_s < impact_s + 1]
