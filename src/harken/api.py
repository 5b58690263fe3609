"""The verbs of the command line, in Python.

Wherever a recording is wanted, a path, a pandas or Polars frame or an array will do; wherever a
data set is wanted, a folder or the name of a public set; and for a model, a path or the name of a
bundled one. Further keywords are the reader's options: see `ReadOptions`.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from harken.data.dataset import Dataset
from harken.data.episodes import Episode
from harken.data.errors import HarkenError, HarkenWarning
from harken.data.files import PathLike, write_atomically
from harken.data.recording import Recording
from harken.data.samples import Samples
from harken.experiments.evaluation import evaluate_method, evaluate_model
from harken.experiments.results import Evaluation
from harken.methods import prediction
from harken.methods.model import Model
from harken.methods.model_file import load_model, save_model
from harken.methods.prediction import Prediction
from harken.methods.tracker import Tracker
from harken.readers.options import ReadOptions
from harken.readers.recordings import read_recording
from harken.scoring.splits import Split

if TYPE_CHECKING:
    from harken.methods.training import Recipe

__all__ = [
    "Dataset",
    "Episode",
    "Evaluation",
    "HarkenError",
    "HarkenWarning",
    "Model",
    "Prediction",
    "Recording",
    "Samples",
    "Tracker",
    "load_model",
    "save_model",
]

Unlabelled = Literal["ignore", "other"]


def read(source: Any, *, name: str | None = None, **options: Any) -> Recording:
    """Read one recording.

    An array has a row a sample: time in seconds (or pass `rate_hz`), acceleration x, y, z, and
    perhaps angular rate x, y, z.
    """
    return read_recording(source, ReadOptions(**options), name)


def inspect(source: Any, **options: Any) -> dict[str, Any]:
    """What was read: streams, units, rates, gaps and doubts."""
    return read(source, **options).describe()


def load_dataset(
    data: Dataset | PathLike | Mapping[str, Any], labels: Any = None, **options: Any
) -> Dataset:
    """Load a public set by name, a folder with a labels.csv, or recordings by name with `labels`.

    `labels` is a frame or a file with the columns recording, subject, start, end and label.
    """
    from harken.datasets.own import load_folder, load_mapping
    from harken.datasets.public import LOADERS, load_public

    if isinstance(data, Mapping) != (labels is not None):
        raise HarkenError("Pass labels with a dictionary of recordings, and only then.")
    if isinstance(data, Dataset):
        return data
    if isinstance(data, Mapping):
        return load_mapping(data, labels, ReadOptions(**options))
    # A public set unpacked in the current folder is still that set.
    if Path(data).is_dir() and (str(data) not in LOADERS or Path(data, "labels.csv").exists()):
        return load_folder(Path(data), ReadOptions(**options))
    return load_public(str(data))


def train(
    data: Dataset | PathLike,
    *,
    method: str = "default",
    unlabelled: Unlabelled = "ignore",
    any_orientation: bool = False,
    placement: str | None = None,
    seed: int = 0,
    **options: Any,
) -> Model:
    """Train on labelled recordings: activities if there are several, and falls if there are any.

    With `any_orientation` the device may be turned any way, at some cost in accuracy. `placement`
    says where it was worn, and is named with every prediction.
    """
    from harken.methods.training import fit

    recipe = _recipe(method, any_orientation, seed)
    dataset = _prepared(data, unlabelled, options)
    if placement:
        dataset = replace(dataset, source=replace(dataset.source, placement=placement))
    return fit(dataset, recipe)


def evaluate(
    data: Dataset | PathLike,
    *,
    method: str | None = None,
    model: Model | PathLike | None = None,
    split: Split | None = None,
    folds: int = 5,
    live: bool = False,
    unlabelled: Unlabelled = "ignore",
    any_orientation: bool = False,
    fall_threshold: float | None = None,
    seed: int = 0,
    **options: Any,
) -> Evaluation:
    """Score a method on people that it was not trained on, or score a trained model.

    The split is by person, or by time when there is only one.
    """
    if model is not None:
        if method is not None or any_orientation:
            raise HarkenError("Give a method to train, or a trained model, not both.")
        trained = _model(model).with_fall_threshold(fall_threshold)
        return evaluate_model(_prepared(data, unlabelled, options), trained, split=split, live=live)

    from harken.methods.training import fit

    recipe = _recipe(method or "default", any_orientation, seed)

    def fit_fold(part: Dataset) -> Model:
        fitted = fit(part, recipe)
        return fitted.with_fall_threshold(fall_threshold) if fitted.fall_detector else fitted

    dataset = _prepared(data, unlabelled, options)
    return evaluate_method(dataset, fit_fold, split=split, folds=folds, seed=seed, live=live)


def predict(
    model: Model | PathLike,
    source: Any,
    *,
    live: bool = False,
    fall_threshold: float | None = None,
    **options: Any,
) -> Prediction:
    """The activities and falls in one recording. `live` gives what a live tracker would say."""
    chosen = _model(model).with_fall_threshold(fall_threshold)
    return prediction.predict(chosen, read(source, **options), live=live)


def write_report(result: Evaluation | Prediction | Sequence[Prediction], path: PathLike) -> None:
    """Write a result as one self-contained HTML page."""
    from harken.report.pages import evaluation_page, prediction_page

    if isinstance(result, Evaluation):
        page = evaluation_page(result)
    else:
        page = prediction_page([result] if isinstance(result, Prediction) else result)
    write_atomically({Path(path): page.encode()})


def _model(model: Model | PathLike) -> Model:
    return load_model(model) if isinstance(model, str | os.PathLike) else model


def _recipe(method: str, any_orientation: bool, seed: int) -> "Recipe":
    from harken.methods.inertial_training import InertialSettings
    from harken.methods.training import Recipe

    return Recipe(method, seed, InertialSettings(any_orientation=any_orientation or None))


def _prepared(data: Dataset | PathLike, unlabelled: Unlabelled, options: dict[str, Any]) -> Dataset:
    if unlabelled not in {"ignore", "other"}:
        raise HarkenError(f"Unlabelled time can be ignore or other, not {unlabelled!r}.")
    dataset = load_dataset(data, **options)
    return dataset.with_unlabelled_as_other() if unlabelled == "other" else dataset
