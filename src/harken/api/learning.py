"""The verbs that take a data set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from harken.api.using import model_of
from harken.data.clock import UTC_AS_LOCAL
from harken.data.dataset import Dataset, Target
from harken.data.episodes import OTHER
from harken.data.errors import HarkenError, listed, warn
from harken.data.files import PathLike
from harken.data.identification import by_walker
from harken.experiments.evaluation import evaluate_method, evaluate_model, fit_on
from harken.experiments.results import Evaluation
from harken.experiments.workers import Machines
from harken.methods.model import Model
from harken.readers.casas_log import is_casas_file
from harken.readers.options import ReadOptions
from harken.scoring.splits import Split

if TYPE_CHECKING:
    from harken.experiments.reproduction import Reproduction
    from harken.experiments.tuning import Tuning
    from harken.methods.recipe import Recipe

Unlabelled = Literal["ignore", "other"]
#: The module of each paper's experiment. They need PyTorch, so each is imported on first use.
_PAPERS = {
    "boa-evchar": "wearable_papers",
    "gru-ecnn": "wearable_papers",
    "aoa-lstmae": "aoa_lstmae_paper",
    "rgbd-adl": "rgbd_adl_paper",
    "ioht-hld": "ioht_hld_paper",
}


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
        trained = model_of(model).with_fall_threshold(fall_threshold)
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
