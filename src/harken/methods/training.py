"""From a data set to a model."""

from collections.abc import Callable
from typing import Any

from harken.data.dataset import Dataset
from harken.data.episodes import FALL, OTHER
from harken.data.errors import HarkenError, listed, warn
from harken.data.progress import progress
from harken.methods.camera.examples import FALLEN, Task, views_of
from harken.methods.camera.fallen import FallenDetector
from harken.methods.camera.lenses import BodyLens, Lens
from harken.methods.camera.training import keeping, look_at, train_clips
from harken.methods.contract import Detector, Recognizer
from harken.methods.fall_training import train_falls
from harken.methods.inertial_training import train_inertial
from harken.methods.model import Card, Model, TrainingData
from harken.methods.needs import Need, find_footage, needs_of
from harken.methods.published import PUBLISHED, published_classifier
from harken.methods.recipe import Recipe
from harken.methods.windowed_training import train_windowed


def training_data(dataset: Dataset) -> TrainingData:
    return TrainingData(dataset.source, tuple(dataset.subjects), len(dataset))


def fit_lens(dataset: Dataset, need: Need, recipe: Recipe) -> Lens:
    """The lens of the views that the data set already has, or else a new one."""
    if views := find_footage(dataset.items[0].recording, need).views:
        kept: Any = views.lens
        if isinstance(kept, BodyLens) != recipe.sees_whole_frames:
            return kept  # type: ignore[no-any-return]
    if not recipe.sees_whole_frames:
        return BodyLens(need.kind)
    from harken.methods.camera.resnet_lens import train_lens

    method: Any = published_classifier(recipe.method, recipe.published, recipe.seed)
    return train_lens(dataset, need, method)


def fit_recognizer(dataset: Dataset, needs: list[Need], recipe: Recipe) -> Recognizer | None:
    activities = dataset.activities
    if len(activities) < 2:
        return None
    recognizer: Recognizer
    if needs[0].kind.from_camera:
        task, settings = Task.of_activities(activities), recipe.for_clips
        recognizer = train_clips(recipe.method, dataset, needs[0], task, settings, recipe.seed)
    elif recipe.method in PUBLISHED:
        recognizer = train_windowed(recipe.method, dataset, needs, recipe.published, recipe.seed)
    else:
        recognizer = train_inertial(dataset, needs, recipe.activities, recipe.seed)
    if missing := sorted(set(activities) - set(recognizer.labels)):
        warn(f"Too little data to learn {listed(missing)}.")
    return recognizer


def fit_fall_detector(dataset: Dataset, needs: list[Need], recipe: Recipe) -> Detector | None:
    if not dataset.fall_count:
        return None
    if recipe.sees_whole_frames:
        return FallenDetector(
            train_clips(recipe.method, dataset, needs[0], FALLEN, recipe.published, recipe.seed)
        )
    if needs[0].kind.from_camera:
        from harken.methods.camera.fall_training import train_descents

        return train_descents(dataset, needs[0], recipe.camera.fall_regularisation)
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
    if len(activities) < 2 and recipe.method in PUBLISHED and not recipe.sees_whole_frames:
        raise HarkenError(
            f"{dataset.source.name}: {recipe.method} tells activities apart, and there are only "
            "falls to learn here. Leave out --method."
        )
    if len(activities) == 1 and activities != [OTHER]:
        warn(f"{activities[0]} is the only activity, so the model will only detect falls.")


def assemble(
    dataset: Dataset,
    needs: list[Need],
    detector: Detector | None,
    recognizer: Recognizer | None,
) -> Model:
    devices = dict.fromkeys(need.device for need in needs if need.device)
    placement = dataset.source.placement or " and ".join(devices) or None
    card = Card(placement, (training_data(dataset),), target=dataset.target)
    lens: Any = views_of(dataset.items[0], needs[0]).lens if needs[0].kind.from_camera else None
    return Model(recognizer, detector, card, lens=lens)


def fit(dataset: Dataset, recipe: Recipe) -> Model:
    """Learn the activities if there are at least two, and falls if there are any."""
    check_classes(dataset, recipe)
    needs = needs_of(dataset, recipe.method)
    if needs[0].kind.from_camera:
        lens = fit_lens(dataset, needs[0], recipe)
        views = (
            look_at(item, needs[0], lens) for item in progress(dataset, "Frames", len(dataset))
        )
        dataset = keeping(dataset, needs[0], lens, views)
    return assemble(dataset, needs, *(part(dataset, needs, recipe) for part in PARTS))
