"""The bundled camera model: falls, and upright or lying, from urfall's colour frames."""

from dataclasses import replace

import numpy as np

import harken
from harken.data.skeleton import MIRRORED
from harken.data.units import Kind
from harken.experiments.evaluation import score_folds
from harken.experiments.looking import looked_at
from harken.experiments.trials import Trial
from harken.experiments.workers import Machines
from harken.methods.camera.lenses import BodyLens
from harken.methods.needs import Need
from harken.report.wording import between, duration, percent
from harken.scoring.splits import make_folds


def mirrored(item):
    def flipped(scene):
        across = np.array([-1, 1], np.float32)
        return replace(
            scene,
            bodies=tuple(replace(b, points=b.points[MIRRORED] * across) for b in scene.bodies),
        )

    (footage,) = item.recording.streams
    views = replace(footage.views, items=list(map(flipped, footage.views.items)))
    return replace(
        item, recording=replace(item.recording, streams=(replace(footage, views=views),))
    )


def train(dataset):
    """Postures are also learned in a mirror. A fall's features are the same there anyway."""
    both_ways = replace(dataset, items=(*dataset, *map(mirrored, dataset)))
    return replace(harken.train(dataset), recognizer=harken.train(both_ways).recognizer)


def build_camera():
    colour = harken.load_dataset("urfall").with_streams(["video"])
    dataset = looked_at(Machines(), colour, Need(Kind.VIDEO), BodyLens(Kind.VIDEO))
    folds, tried = make_folds(dataset, "person"), []
    for fold in folds:
        model = train(fold.train)
        trials = [Trial.run(model, item) for item in fold.test]
        tried.append((model, [(trial.prediction, trial.probabilities) for trial in trials]))
    result = score_folds(folds, tried, "person", live=False)
    postures, falls = result.activities, result.falls
    scores = {
        "Scored": "In five folds of consecutive clips, before the final training took in all. The "
        "method was designed on these clips, so expect less in another room.",
        "Upright or lying, urfall": f"Accuracy {percent(postures.overall['accuracy'])} "
        f"({between(postures.intervals['accuracy'], percent)}), with not_seen counted as wrong.",
        "Falls missed, urfall": f"{falls.tally.missed} of {falls.tally.falls} staged falls, all in "
        f"one office; at most {percent(falls.intervals['missed_share'][1])}.",
        "False alarms, urfall": f"{falls.tally.false_alarms} in {duration(falls.tally.watched_s)}, "
        "which is full of bending, sitting down and lying down. No real day was measured.",
    }
    model = train(dataset)
    return replace(model, card=replace(model.card, scores=scores))
