"""Accuracy and speed on the test people, with MiniRocket in the same run.

python benchmarks/wearables.py PEER_PYTHON
"""

import sys
import time

from conditions import acceleration_only
from peer import (
    ACTIVITY_WINDOWS,
    FALL_WINDOWS,
    activity_episodes,
    as_trial,
    fall_episodes,
    run_minirocket,
)
from printing import accuracy_and_f1, header, missed_and_false, row

import harken
from harken.experiments.results import ActivityScores, FallScores
from harken.scoring.splits import official_fold

SEEDS = range(5)


def timed(work, repeats=3):
    """The result, and the best time of several runs, so that compiled code is warm."""
    times_s = []
    for _ in range(repeats):
        start_s = time.perf_counter()
        result = work()
        times_s.append(time.perf_counter() - start_s)
    return result, min(times_s)


def race(name, fold, peer):
    model, train_s = timed(lambda: harken.train(fold.train))
    _, predict_s = timed(lambda: [harken.predict(model, item.recording) for item in fold.test])
    hours = sum(item.recording.end_s for item in fold.test) / 3600
    jobs = {"train": (train_s, peer.train_s), f"predict {hours:.1f} h": (predict_s, peer.predict_s)}
    return model, [
        (f"{name}, {job}", f"{own_s:.3g}", f"{peer_s:.3g}", f"{peer_s / own_s:.1f}")
        for job, (own_s, peer_s) in jobs.items()
    ]


def span(values, style="{}"):
    low, high = style.format(min(values)), style.format(max(values))
    return low if low == high else f"{low} to {high}"


def activities(python):
    fold = official_fold(harken.load_dataset("uci-hapt"))
    peer = run_minirocket(python, fold, ACTIVITY_WINDOWS)
    model, speeds = race("uci-hapt", fold, peer)
    models = [model, *(harken.train(fold.train, seed=seed) for seed in SEEDS[1:])]
    header("uci-hapt", ["", "Accuracy / macro F1", "Over five seeds", "Calibration error"])
    for title, live in (("Harken", False), ("Harken, live", True)):
        scores = [harken.evaluate(fold.test, model=each, live=live).activities for each in models]
        spans = (
            span([100 * s.overall[name] for s in scores], "{:.1f}") for name in ("accuracy", "f1")
        )
        error = f"{100 * scores[0].overall['calibration_error']:.1f}"
        row(title, accuracy_and_f1(scores[0]), " / ".join(spans), error)
    for title, vote in (("MiniRocket", 1), ("MiniRocket, five-window vote", 5)):
        trials = [
            as_trial(item, activity_episodes(item, *answer, vote))
            for item, answer in zip(fold.test, peer.answers, strict=True)
        ]
        row(title, accuracy_and_f1(ActivityScores.of(trials, fold.train.activities)), "", "")
    return speeds


def falls(python):
    speeds = []
    header("Falls: missed, false alarms", ["", "Harken", "Over five seeds", "MiniRocket"])
    for name in ("sisfall", "weda-fall"):
        fold = official_fold(acceleration_only(harken.load_dataset(name)))
        peer = run_minirocket(python, fold, FALL_WINDOWS)
        model, measured = race(name, fold, peer)
        speeds += measured
        models = [model, *(harken.train(fold.train, seed=seed) for seed in SEEDS[1:])]
        pairs = zip(fold.test, peer.answers, strict=True)
        theirs = FallScores(
            0.5, [as_trial(item, fall_episodes(*answer)) for item, answer in pairs]
        ).tally
        others = len(fold.test) - theirs.falls
        fall_row(
            f"{name} ({theirs.falls} falls, {others} other trials)",
            models,
            fold.test,
            missed_and_false(theirs),
        )
        if name == "sisfall":
            fall_row(
                "Trained on sisfall, run on all of uci-hapt",
                models,
                harken.load_dataset("uci-hapt"),
                "",
            )
    return speeds


def fall_row(title, models, test, theirs):
    tallies = [harken.evaluate(test, model=model).falls.tally for model in models]
    spans = span([t.missed for t in tallies]), span([t.false_alarms for t in tallies])
    row(title, missed_and_false(tallies[0]), ", ".join(spans), theirs)


if __name__ == "__main__":
    speeds = [*activities(sys.argv[1]), *falls(sys.argv[1])]
    header("Speed", ["", "Harken, s", "MiniRocket, s", "Times as fast"])
    for speed in speeds:
        row(*speed)
