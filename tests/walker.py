"""A lower back whose heel strikes, and rise in each step, are known."""

from typing import NamedTuple

import numpy as np

from harken.data.units import GRAVITY_MPS2

REST_S = 5.0


class Walked(NamedTuple):
    #: Rows of time and x, y, z, with x up.
    table: np.ndarray
    contacts_s: np.ndarray


def walked(
    steps=60,
    cadence_spm=110.0,
    *,
    rise_m=0.035,
    asymmetry=0.0,
    jitter=0.0,
    weak_leg=1.0,
    rate_hz=100.0,
    seed=0,
):
    """Rest, a walk and rest. `asymmetry` and `jitter` are shares of the step time."""
    rng = np.random.default_rng(seed)
    shares = 1 + asymmetry / 2 * (-1) ** np.arange(steps) + jitter * rng.normal(size=steps)
    edges_s = REST_S + np.r_[0, np.cumsum(60 / cadence_spm * shares)]
    time_s = np.arange(0, edges_s[-1] + REST_S, 1 / rate_hz)
    # A step runs from a quarter before its heel strike, when the body is at its highest.
    done = np.interp(time_s, edges_s, np.arange(steps + 1))
    contacts_s = np.interp(np.arange(steps) + 0.25, np.arange(steps + 1), edges_s)
    phase = 2 * np.pi * (done - 0.25)
    size = (
        rise_m
        / 2
        * (2 * np.pi * cadence_spm / 60) ** 2
        * np.minimum(np.minimum(done, steps - done) / 0.25, 1)
    )
    size = size * np.where(done.astype(int) % 2, weak_leg, 1)
    since = (time_s - contacts_s[np.minimum(done.astype(int), steps - 1)]) / 0.025
    jolt = since * np.exp(-(since**2) / 2)
    axes = np.sin(phase) + jolt, 0.6 * np.sin(phase / 2), 0.5 * np.cos(phase) - jolt
    acc = size[:, None] * np.column_stack(axes) + [GRAVITY_MPS2, 0, 0]
    return Walked(np.column_stack([time_s, acc + rng.normal(0, 0.03, acc.shape)]), contacts_s)


def one_after_another(*tables):
    """Tables at 100 Hz, each starting when the one before it ends."""
    acc = np.vstack([table[:, 1:] for table in tables])
    return np.column_stack([np.arange(len(acc)) / 100, acc])
