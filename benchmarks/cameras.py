"""Falls and actions from cameras: python benchmarks/cameras.py [PART...]

The parts are falls, conditions, passers_by, depth, points, blobs and all_streams.
"""

import sys

import numpy as np
from filming import CONDITIONS, refilmed, with_passer_by
from printing import accuracy_and_f1, header, row

import harken
from harken.data.skeleton import POINTS, lean_rad
from harken.data.units import Kind
from harken.datasets.utd_mhad import skeletons
from harken.experiments.looking import looked_at
from harken.experiments.workers import Machines
from harken.methods.camera.lenses import BodyLens
from harken.methods.ioht.lens import BlobLens
from harken.methods.needs import Need
from harken.vision.blob_points import BLOB_POINTS

#: The Kinect's joint for each of the points. Its pictures are mirrored, so left is right.
_JOINTS = [0, 1, 2, 8, 4, 9, 5, 10, 6, 11, 7, 16, 12, 17, 13, 18, 14, 19, 15]
_KINECT_FOCAL_PX, _NEAR_CM = 285.63, 15


def seen(dataset):
    kind = dataset.items[0].recording.streams[0].kind
    return looked_at(Machines(), dataset, Need(kind), BodyLens(kind))


def urfall(stream):
    return harken.load_dataset("urfall").with_streams([stream])


def counts(alarms):
    """Fall clips without an alarm, and daily clips with one."""
    wrong = [bool(item.falls) for item, alarmed in alarms.items() if alarmed != bool(item.falls)]
    return wrong.count(True), wrong.count(False)


def fold_models(dataset):
    return {block: harken.train(dataset.without_subjects({block})) for block in dataset.subjects}


def alarms_of(models, dataset):
    def alarmed(item):
        return bool(harken.predict(models[item.subject], item.recording).episodes.falls)

    return {item: alarmed(item) for item in dataset}


def leans_over(item):
    """The usual rule: the torso turns by over 60 degrees between frames 1 to 10 s apart."""
    views = item.recording.streams[0].views
    found = [
        (time_s, lean_rad(scene.bodies[0].points))
        for time_s, scene in zip(views.time_s, views.items, strict=True)
        if scene.bodies and scene.bodies[0].found
    ]
    apart_s, turned = (each - each[:, None] for each in np.reshape(found, (-1, 2)).T)
    return bool(((apart_s >= 1) & (apart_s <= 10) & (turned > np.pi / 3)).any())


_COLUMNS = ["", "Missed of 30", "False alarms of 40"]


def falls():
    header(
        "urfall, five folds of consecutive clips", [*_COLUMNS, "Upright or lying: accuracy / F1"]
    )
    for title, stream in (("Harken, colour", "video"), ("Harken, depth preview", "depth")):
        dataset = seen(refilmed(urfall(stream)))
        postures = accuracy_and_f1(harken.evaluate(dataset).activities)
        row(title, *counts(alarms_of(fold_models(dataset), dataset)), postures)
        if stream == "video":
            row("Torso-lean rule, same points", *counts({i: leans_over(i) for i in dataset}), "")


def conditions():
    colour = urfall("video")
    models = fold_models(seen(refilmed(colour)))
    header("The same folds' models on changed test clips", _COLUMNS)
    for title, (change, fps) in list(CONDITIONS.items())[1:]:
        row(title, *counts(alarms_of(models, refilmed(colour, change, fps))))


def passers_by():
    """The bundled model, while someone crosses the first frame of every third clip for 9 s."""
    alarms, clips = 0, urfall("video").items[::3]
    for item in clips:
        still = np.asarray(next(iter(item.recording.streams[0].store))[1])
        frames = np.array([with_passer_by(still, number / 10) for number in range(90)])
        alarms += len(harken.predict("camera", frames, fps=10).episodes.falls)
    print(f"\nAlarms for a passer-by alone, in {len(clips)} scenes: {alarms}")


def depth():
    dataset = seen(harken.load_dataset("utd-mhad").with_streams(["depth"]))
    scores = harken.evaluate(dataset, folds=len(dataset.subjects)).activities
    new = [r["accuracy"] for r in scores.per_person if r["subject"] in dataset.test_subjects]
    header("utd-mhad, one person left out", ["Accuracy / macro F1", "People new to the design"])
    row(accuracy_and_f1(scores), f"{100 * np.mean(new):.1f}")


def against_the_kinect(title, lens, names, points_of):
    """On the even-numbered people, as the others were used to set the body's proportions."""
    dataset, reference, errors_cm = harken.load_dataset("utd-mhad"), skeletons(), []
    own = [_JOINTS[POINTS.index(name)] for name in names]
    for item in dataset.of_subjects(dataset.test_subjects).with_streams(["depth"]):
        look, frames = lens.open(), item.recording.streams[0].store
        for (time_s, frame), joints in zip(frames, reference[item.recording.name], strict=False):
            found = points_of(look(time_s, np.ascontiguousarray(frame)))
            found_m = (240 * found - (160, 120)) * joints[own, 2:] / _KINECT_FOCAL_PX
            errors_cm.append(100 * np.hypot(*(found_m - joints[own, :2] * (1, -1)).T))
    parts = np.array([name.rpartition("_")[2] for name in names])
    by_part = {part: np.array(errors_cm)[:, parts == part] for part in parts.tolist()}
    by_part["all"] = np.array(errors_cm)
    header(f"{title} against the Kinect's joints, {len(errors_cm):,} frames", ["", *by_part])
    row("Median, cm", *(f"{np.median(each):.0f}" for each in by_part.values()))
    row(
        f"Within {_NEAR_CM} cm, %",
        *(f"{100 * (e < _NEAR_CM).mean():.0f}" for e in by_part.values()),
    )


def points():
    against_the_kinect("rgbd-adl", BodyLens(Kind.DEPTH), POINTS, lambda s: s.bodies[0].points)


def blobs():
    against_the_kinect("ioht-hld", BlobLens(Kind.DEPTH), BLOB_POINTS, lambda s: s.figure.points)


def all_streams():
    """urfall's waist, colour and depth together."""
    header("urfall, fused", ["Streams", "Missed, false alarms", "Upright or lying: accuracy, %"])
    for each in harken.evaluate("urfall").streams:
        falls = f"{each['missed']}, {each['false_alarms']}"
        row(each["streams"], falls, f"{100 * each['accuracy']:.1f}")


if __name__ == "__main__":
    for part in (falls, conditions, passers_by, depth, points, blobs, all_streams):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
