"""Harken's gait measures beside mobgap's whole pipeline, on one thread.

python benchmarks/gait.py MOBGAP_PYTHON
"""

import os
import sys
import time
import tracemalloc
from dataclasses import replace

import numpy as np
from gait_peer import Answer, read_at, run_mobgap
from gait_scores import bout_errors, count_error, heel_strikes, steps_at_rest
from printing import header, row
from threadpoolctl import threadpool_limits

import harken
from harken.data.recording import Recording, Signal
from harken.data.samples import Samples
from harken.data.units import Kind
from harken.datasets import walks as public
from harken.datasets.uci_hapt import TEST_SUBJECTS
from harken.datasets.walks import Walk
from harken.motion.steps import STEP
from harken.motion.walking_bouts import measured

PEOPLE = ["Development", "Held out", "Everyone"]


def run_harken(walks):
    harken.analyze_gait(walks[0].recording)  # Compiles.
    answers = []
    for walk in walks:
        started_s = time.process_time()
        gait = harken.analyze_gait(walk.recording, height_m=walk.height_m)
        cpu_s = time.process_time() - started_s
        rows = [
            (b.start_s, b.end_s, b.cadence_spm, b.speed_mps, b.stride_length_m) for b in gait.bouts
        ]
        answers.append(Answer(gait.contacts_s, np.array(rows, float).reshape(-1, 5), cpu_s))
    return answers


def thinned(walk, rate_hz):
    """Its acceleration as a slower logger without a filter would have read it."""
    signal = Signal.evenly_sampled(
        Kind.ACCELERATION, read_at(walk.recording.signals[0], rate_hz), rate_hz
    )
    return replace(walk, recording=Recording("thinned", (signal,)))


def by_people(title, score, walks, answers, develops):
    header(title, ["", *PEOPLE])
    for name, given in answers.items():
        pairs = list(zip(walks, given, strict=True))
        parts = ([p for p in pairs if develops(p[0].subject) is wanted] for wanted in (True, False))
        row(name, *map(score, (*parts, pairs)))


def step_times(walks):
    """Harken's measures against the same sums over the reference's heel strikes."""
    pairs = []
    for walk in walks:
        true = np.zeros(len(walk.contacts_s), STEP)
        true["contact_s"] = walk.contacts_s
        found = max(harken.analyze_gait(walk.recording).bouts, key=lambda bout: bout.steps)
        pairs.append((measured(true, 0, None), found))
    columns = ["", "Trials", "Reference's mean", "Harken's mean", "Mean error"]
    header("ipol-gait: step times, U-turn included", columns)
    for name in (
        "cadence_spm",
        "step_time_cv_pct",
        "stride_time_cv_pct",
        "step_time_asymmetry_pct",
    ):
        values = np.array([[getattr(bout, name) for bout in pair] for pair in pairs], float)
        true, found = values[np.isfinite(values).all(axis=1)].T
        row(name, len(true), *(f"{each.mean():.1f}" for each in (true, found, abs(found - true))))


def bouts(walks, answers):
    errors = {name: bout_errors(zip(walks, given, strict=True)) for name, given in answers.items()}
    found = {name: np.isfinite(each[:, 0]) for name, each in errors.items()}
    by_both = np.all(list(found.values()), axis=0)
    columns = ["", "Bouts", "Cadence, steps/min", "Speed, m/s", "Stride length, m"]
    header("mobilised-lab: mean error over the reference's bouts", columns)
    for which, chosen in (("those it finds", found), ("those both find", {})):
        for name, each in errors.items():
            rows = chosen.get(name, by_both)
            cadence, speed, length = np.nanmean(each[rows], axis=0)
            cells = f"{cadence:.1f}", f"{speed:.3f}", f"{length:.3f}"
            row(f"{name}, {which}", f"{rows.sum()} of {len(rows)}", *cells)


def speeds(sets):
    header("CPU seconds for an hour of data", ["", "Harken", "mobgap", "Times as fast"])
    for name, (walks, *answers) in sets.items():
        hours = sum(walk.recording.end_s for walk in walks) / 3600
        own, peer = (sum(answer.cpu_s for answer in each) / hours for each in answers)
        row(name, f"{own:.2f}", f"{peer:.1f}", f"{peer / own:.0f}")


class Looped:
    """A recording over and over at 100 Hz, which takes no memory."""

    def __init__(self, values, hours):
        self.values, self.count = values, hours * 360_000

    def __len__(self):
        return self.count

    def __getitem__(self, rows):
        rows = np.arange(*rows.indices(self.count))
        return Samples(rows / 100, self.values[rows % len(self.values)])


def long_recordings(walk):
    header("A long recording at 100 Hz", ["Hours", "Steps", "Peak memory allocated, MB"])
    for hours in (1, 24, 168):
        signal = Signal(Kind.ACCELERATION, Looped(walk.recording.signals[0][:].values, hours))
        tracemalloc.start()
        steps = harken.analyze_gait(Recording("long", (signal,))).steps
        row(hours, f"{steps:,}", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}")
        tracemalloc.stop()


def main(python):
    ipol, oxford, mobilised = public.load_ipol(), public.load_oxford(), public.load_mobilised()
    hapt = list(harken.load_dataset("uci-hapt"))
    sets = {
        "ipol-gait": ipol,
        "oxford-steps": oxford,
        "mobilised-lab": mobilised,
        "uci-hapt": [Walk(item.recording, item.subject) for item in hapt],
    }
    runs = {
        name: (walks, run_harken(walks), run_mobgap(python, walks, upright=walks is oxford))
        for name, walks in sets.items()
    }
    both = {name: {"Harken": own, "mobgap": peer} for name, (_, own, peer) in runs.items()}

    def slower(walks):
        return {
            f"Harken at {hz} Hz": run_harken([thinned(w, hz) for w in walks]) for hz in (25, 10)
        }

    answers = both["ipol-gait"] | slower(ipol)
    by_people("ipol-gait: F1, timing error", heel_strikes, ipol, answers, lambda s: int(s) % 2 == 1)
    step_times(ipol)
    answers = {
        "Harken": both["oxford-steps"]["Harken"],
        "mobgap, turned upright for it": both["oxford-steps"]["mobgap"],
        "mobgap, the phone's own axes": run_mobgap(python, oxford),
        **slower(oxford),
    }
    by_people("oxford-steps: count error", count_error, oxford, answers, lambda s: s == "1")
    title = "uci-hapt: steps at rest to steps in walking"
    by_people(title, steps_at_rest, hapt, both["uci-hapt"], lambda s: s not in TEST_SUBJECTS)
    bouts(mobilised, both["mobilised-lab"])
    speeds(runs)
    long_recordings(max(mobilised, key=lambda walk: walk.recording.end_s))


if __name__ == "__main__":
    for library in ("OMP", "OPENBLAS", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    with threadpool_limits(1):
        main(sys.argv[1])
