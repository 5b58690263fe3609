"""The verbs of the command line, in Python.

Wherever a recording is wanted, a path, a pandas or Polars frame or an array will do; wherever a
data set is wanted, a folder or the name of a public set; and for a model, a path or the name of a
bundled one. Further keywords are the reader's options: see `ReadOptions`.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from harken.ambient.routine import Routine, routine_of
from harken.data.clock import UTC_AS_LOCAL, Clock
from harken.data.dataset import Dataset, Target
from harken.data.episodes import OTHER, Episode
from harken.data.errors import HarkenError, HarkenWarning, listed, warn
from harken.data.events import Events
from harken.data.files import PathLike, write_atomically
from harken.data.footage import Frames
from harken.data.identification import by_walker
from harken.data.recording import Recording
from harken.data.samples import Samples
from harken.datasets.inspection import Inspection
from harken.experiments.evaluation import evaluate_method, evaluate_model, fit_on
from harken.experiments.results import Evaluation
from harken.experiments.workers import Machines
from harken.methods import prediction
from harken.methods.gait import Gait, gait_of
from harken.methods.gait_tracker import GaitTracker, check_height
from harken.methods.model import Model
from harken.methods.model_file import load_model, save_model
from harken.methods.prediction import Prediction
from harken.methods.tracker import Tracker
from harken.readers.casas_log import is_casas_file
from harken.readers.options import ReadOptions
from harken.readers.recordings import read_recording
from harken.scoring.splits import Split

if TYPE_CHECKING:
    from harken.experiments.reproduction import Reproduction
    from harken.experiments.tuning import Tuning
    from harken.methods.recipe import Recipe

__all__ = [
    "Clock",
    "Dataset",
    "Episode",
    "Evaluation",
    "Events",
    "Frames",
    "Gait",
    "GaitTracker",
    "HarkenError",
    "HarkenWarning",
    "Model",
    "Prediction",
    "Recording",
    "Routine",
    "Samples",
    "Tracker",
    "load_model",
    "save_model",
]

Unlabelled = Literal["ignore", "other"]
#: The module of each paper's experiment. They need PyTorch, so each is imported on first use.
_PAPERS = {
    "boa-evchar": "wearable_papers",
    "gru-ecnn": "wearable_papers",
    "aoa-lstmae": "aoa_lstmae_paper",
    "rgbd-adl": "rgbd_adl_paper",
    "ioht-hld": "ioht_hld_paper",
}


def read(source: Any, *, name: str | None = None, **options: Any) -> Recording:
    """Read one recording.

    An array has a row a sample: time in seconds (or pass `rate_hz`), acceleration x, y, z, and
    perhaps angular rate x, y, z. Or it holds frames, as `Frames` describes them: pass `fps`.
    """
    return read_recording(source, ReadOptions(**options), name)


def inspect(source: Any, *, report: PathLike | None = None, **options: Any) -> dict[str, Any]:
    """What was read from a recording or a data set: streams, units, rates, gaps and doubts.

    `report` is a page to write, with any labels drawn over the signals.
    """
    inspection = Inspection.of(source, ReadOptions(**options))
    if report is not None:
        write_report(inspection, report)
    return inspection.to_dict()


def load_dataset(
    data: Dataset | PathLike | Mapping[str, Any], labels: Any = None, **options: Any
) -> Dataset:
    """Load a public set by name, a folder with a labels.csv, or recordings by name with `labels`.

    `labels` is a frame or a file with the columns recording, subject, start, end and label.
    """
    from harken.datasets import casas
    from harken.datasets.own import label_files, load_folder, load_mapping
    from harken.datasets.public import LOADERS, load_public

    if isinstance(data, Mapping) != (labels is not None):
        raise HarkenError("Pass labels with a dictionary of recordings, and only then.")
    if isinstance(data, Dataset):
        return data
    if isinstance(data, Mapping):
        return load_mapping(data, labels, ReadOptions(**options))
    # A public set unpacked in the current folder is still that set.
    if Path(data).is_dir() and (str(data) not in LOADERS or label_files(Path(data))):
        return load_folder(Path(data), ReadOptions(**options))
    if Path(data).is_file() and is_casas_file(Path(data)):
        return casas.load_log(Path(data), ReadOptions(**options))
    return load_public(str(data))


def train(
    data: Dataset | PathLike,
    *,
    method: str = "default",
    settings: Mapping[str, Any] | None = None,
    target: Target = "activity",
    unlabelled: Unlabelled | None = None,
    streams: Sequence[str] | None = None,
    any_orientation: bool = False,
    placement: str | None = None,
    seed: int = 0,
    jobs: int = 1,
    cluster: str | None = None,
    **options: Any,
) -> Model:
    """Train on labelled recordings: activities if there are several, and falls if there are any.

    With `any_orientation` the device may be turned any way, at some cost in accuracy. `placement`
    says where it was worn, and is named with every prediction. `settings` replace stored ones.
    `streams` names the only ones to learn from, such as `video` or `acc`. `unlabelled` time is
    ignored, but of home sensors alone it is learned as `other`.
    """
    recipe, machines = _recipe(method, settings, any_orientation, seed), Machines(jobs, cluster)
    return fit_on(
        machines, _prepared(data, target, unlabelled, streams, options, placement), recipe
    )


def evaluate(
    data: Dataset | PathLike,
    *,
    method: str | None = None,
    model: Model | PathLike | None = None,
    split: Split | None = None,
    folds: int = 5,
    live: bool = False,
    settings: Mapping[str, Any] | None = None,
    target: Target | None = None,
    unlabelled: Unlabelled | None = None,
    streams: Sequence[str] | None = None,
    any_orientation: bool = False,
    fall_threshold: float | None = None,
    seed: int = 0,
    jobs: int = 1,
    cluster: str | None = None,
    **options: Any,
) -> Evaluation:
    """Score a method on people that it was not trained on, or score a trained model.

    The split is by person, or by time when there is only one. With the target `subject` it is by
    recording, or by time when someone has only one.
    """
    machines = Machines(jobs, cluster)
    if model is not None:
        if method is not None or settings or any_orientation:
            raise HarkenError("Give a method to train, or a trained model, not both.")
        trained = _model(model).with_fall_threshold(fall_threshold)
        if target not in {None, trained.card.target}:
            raise HarkenError(f"{trained.name} was trained for the target {trained.card.target}.")
        unlabelled = unlabelled or (None if OTHER in trained.activities else "ignore")
        dataset = _prepared(data, trained.card.target, unlabelled, streams, options)
        return evaluate_model(dataset, trained, machines, split=split, live=live)
    recipe = _recipe(method or "default", settings, any_orientation, seed)
    dataset = _prepared(data, target or "activity", unlabelled, streams, options)
    return evaluate_method(
        dataset,
        recipe,
        machines,
        split=split,
        folds=folds,
        live=live,
        fall_threshold=fall_threshold,
    )


def tune(
    data: Dataset | PathLike,
    *,
    method: str = "default",
    search: str | None = None,
    trials: int = 30,
    metric: str | None = None,
    split: Split | None = None,
    study: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    target: Target = "activity",
    unlabelled: Unlabelled | None = None,
    streams: Sequence[str] | None = None,
    any_orientation: bool = False,
    placement: str | None = None,
    seed: int = 0,
    jobs: int = 1,
    cluster: str | None = None,
    **options: Any,
) -> "Tuning":
    """Search a method's settings with bat, arithmetic, tpe or random, without the test people.

    Those in `settings` stay fixed. With a `study` file, the same call goes on where it stopped.
    """
    from harken.experiments.searching import Search
    from harken.experiments.tuning import tune_method

    recipe = _recipe(method, settings, any_orientation, seed)
    search = search or ("arithmetic" if recipe.sees_whole_frames else "bat")
    plan, machines = Search(search, trials, seed), Machines(jobs, cluster)
    return tune_method(
        _prepared(data, target, unlabelled, streams, options, placement),
        recipe,
        plan,
        machines,
        fixed=set(settings or ()),
        metric=metric,
        split=split,
        record=Path(study) if study else None,
    )


def reproduce(
    method: str,
    data: Dataset | PathLike | None = None,
    *,
    quick: bool = False,
    seed: int = 0,
    jobs: int = 1,
    cluster: str | None = None,
    **options: Any,
) -> "Reproduction":
    """A paper's experiment, under its own protocol and an honest one, on stand-ins or on `data`."""
    if method not in _PAPERS:
        raise HarkenError(f"No paper is called {method!r}. Choose from: {listed(_PAPERS)}.")
    experiment = import_module(f"harken.experiments.{_PAPERS[method]}").reproduce
    dataset = None if data is None else load_dataset(data, **options)
    result: Reproduction = experiment(
        method, dataset, Machines(jobs, cluster), quick=quick, seed=seed
    )
    return result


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
    chosen = _model(model).with_fall_threshold(fall_threshold).ignoring_zones(ignore_zones)
    recording = read(source, **options)
    if overlay is None:
        return prediction.predict(chosen, recording, live=live)
    from harken.report.overlay import Overlay

    if isinstance(source, str | os.PathLike) and Path(overlay).resolve() == Path(source).resolve():
        raise HarkenError(f"{overlay} is the input, and would be lost. Name another file.")
    drawn = Overlay(chosen, recording, live=live, blank=blank)
    write_atomically({Path(overlay): drawn.write})
    return drawn.prediction


def routine(source: Any, **options: Any) -> Routine:
    """A resident's days from home sensor events alone, and the silences that were unusual."""
    return routine_of(read(source, **options))


def analyze_gait(source: Any, *, height_m: float | None = None, **options: Any) -> Gait:
    """The steps and walking bouts in acceleration with gravity, however the device was turned.

    With the person's `height_m` and a device on the lower back, also stride length and speed.
    """
    check_height(height_m)
    return gait_of(read(source, **options), height_m)


def write_report(
    result: (
        "Prediction | Sequence[Prediction] | Inspection | Routine | Gait | Evaluation | Tuning"
        " | Reproduction"
    ),
    path: PathLike,
) -> None:
    """Write a result as one self-contained HTML page."""
    from harken.report.inspection_page import inspection_page
    from harken.report.pages import evaluation_page, gait_page, prediction_page, routine_page

    if isinstance(result, Prediction | Sequence):
        page = prediction_page([result] if isinstance(result, Prediction) else result)
    elif isinstance(result, Inspection):
        page = inspection_page(result)
    elif isinstance(result, Routine):
        page = routine_page(result)
    elif isinstance(result, Gait):
        page = gait_page(result)
    elif isinstance(result, Evaluation):
        page = evaluation_page(result)
    else:
        from harken.report.experiment_pages import experiment_page

        page = experiment_page(result)
    write_atomically({Path(path): page.encode()})


def _model(model: Model | PathLike) -> Model:
    return load_model(model) if isinstance(model, str | os.PathLike) else model


def _recipe(
    method: str, settings: Mapping[str, Any] | None, any_orientation: bool, seed: int
) -> "Recipe":
    from harken.methods.inertial_training import InertialSettings
    from harken.methods.recipe import Recipe

    recipe = Recipe(method, seed, InertialSettings(any_orientation=any_orientation or None))
    return recipe.with_values(settings or {})


def _prepared(
    data: Dataset | PathLike,
    target: Target,
    unlabelled: Unlabelled | None,
    streams: Sequence[str] | None,
    options: dict[str, Any],
    placement: str | None = None,
) -> Dataset:
    if unlabelled not in {None, *get_args(Unlabelled)}:
        raise HarkenError(f"Unlabelled time can be ignore or other, not {unlabelled!r}.")
    if target not in get_args(Target):
        raise HarkenError(f"The target can be activity or subject, not {target!r}.")
    dataset = load_dataset(data, **options)
    if streams:
        dataset = dataset.with_streams([streams] if isinstance(streams, str) else streams)
    if placement:
        dataset = replace(dataset, source=replace(dataset.source, placement=placement))
    dataset = by_walker(dataset) if target == "subject" else dataset
    if any(item.recording.log and item.recording.clock.zone is UTC for item in dataset):
        warn(UTC_AS_LOCAL)
    if unlabelled == "ignore":
        return dataset
    # Home sensors are always there, so a model of them alone must know when nothing is going on.
    items = (
        item.with_unlabelled_as_other() if unlabelled or item.recording.only_events else item
        for item in dataset
    )
    return replace(dataset, items=tuple(items))
