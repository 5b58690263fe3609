"""From a data set to a model."""

from collections.abc import Callable
from typing import Any

from harken.data.dataset import Dataset
from harken.data.episodes import FALL, OTHER
from harken.data.errors import HarkenError, listed, warn
from harken.methods.contract import Recognizer
from harken.methods.fall_training import train_falls
from harken.methods.falls import FallDetector
from harken.methods.inertial_training import train_inertial
from harken.methods.model import Card, Model, TrainingData
from harken.methods.needs import Need, inertial_needs
from harken.methods.published import PUBLISHED
from harken.methods.recipe import Recipe
from harken.methods.windowed_training import train_windowed


def training_data(dataset: Dataset) -> TrainingData:
    return TrainingData(dataset.source, tuple(dataset.subjects), len(dataset))


def fit_recognizer(dataset: Dataset, needs: list[Need], recipe: Recipe) -> Recognizer | None:
    activities = dataset.activities
    if len(activities) < 2:
        return None
    if recipe.method in PUBLISHED:
        recognizer: Recognizer = train_windowed(
            recipe.method, dataset, needs, recipe.published, recipe.seed
        )
    else:
        recognizer = train_inertial(dataset, needs, recipe.activities, recipe.seed)
    if missing := sorted(set(activities) - set(recognizer.labels)):
        warn(f"Too little data to learn {listed(missing)}.")
    return recognizer


def fit_fall_detector(dataset: Dataset, needs: list[Need], recipe: Recipe) -> FallDetector | None:
    if not dataset.fall_count:
        return None
    return train_falls(dataset, needs, recipe.falls, recipe.seed)


#: A model's two parts do not depend on each other, and may be trained side by side.
PARTS: tuple[Callable[[Dataset, list[Need], Recipe], Any], ...] = (
    fit_fall_detector,
    fit_recognizer,
)


def check_classes(dataset: Dataset, recipe: Recipe) -> None:
    activities = dataset.activities
    if len(activities) + (dataset.fall_count > 0) < 2:
        raise HarkenError(
            f"{dataset.source.name}: there is only one class, {listed(activities) or FALL}, and a "
            "model needs two. Label a second one, pass --unlabelled other to learn the rest of "
            "the time as other, or pass --target subject to learn who is walking."
        )
    if len(activities) < 2 and recipe.method in PUBLISHED:
        raise HarkenError(
            f"{dataset.source.name}: {recipe.method} tells activities apart, and there are only "
            "falls to learn here. Leave out --method."
        )
    if len(activities) == 1 and activities != [OTHER]:
        warn(f"{activities[0]} is the only activity, so the model will only detect falls.")


def assemble(
    dataset: Dataset,
    needs: list[Need],
    detector: FallDetector | None,
    recognizer: Recognizer | None,
) -> Model:
    devices = dict.fromkeys(need.device for need in needs if need.device)
    placement = dataset.source.placement or " and ".join(devices) or None
    card = Card(placement, (training_data(dataset),), target=dataset.target)
    return Model(recognizer, detector, card)


def fit(dataset: Dataset, recipe: Recipe) -> Model:
    """Learn the activities if there are at least two, and falls if there are any."""
    check_classes(dataset, recipe)
    needs = inertial_needs(dataset)
    return assemble(dataset, needs, *(part(dataset, needs, recipe) for part in PARTS))
