"""From a data set to a model."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from harken.data.dataset import Dataset
from harken.data.episodes import FALL, OTHER
from harken.data.errors import HarkenError, listed, warn
from harken.data.footage import Footage, Views
from harken.data.progress import progress
from harken.data.units import Kind
from harken.methods.camera.examples import FALLEN, Task
from harken.methods.camera.fallen import FallenDetector
from harken.methods.camera.lenses import BodyLens, Lens
from harken.methods.camera.training import keeping, look_at, train_clips
from harken.methods.choice_of_streams import needs_of
from harken.methods.contract import Detector, Recognizer
from harken.methods.fall_training import train_falls
from harken.methods.fusion_training import train_fused
from harken.methods.home.training import train_home
from harken.methods.inertial_training import train_inertial
from harken.methods.joint_training import train_joint
from harken.methods.model import Card, Model, TrainingData
from harken.methods.needs import Need, by_source, of_source, streams_at_hand
from harken.methods.published import ANY_STREAMS, PUBLISHED, published_classifier
from harken.methods.recipe import Recipe
from harken.methods.windowed_training import train_windowed

#: From a data set, one of its cameras and a lens, to what the lens sees in each recording.
LookAtAll = Callable[[Dataset, Need, Lens], Iterable[Views | None]]


def training_data(dataset: Dataset) -> TrainingData:
    return TrainingData(dataset.source, tuple(dataset.subjects), len(dataset))


def _kept_lens(dataset: Dataset, need: Need) -> Any:
    streams = (streams_at_hand(item.recording, [need]).get(need.name) for item in dataset)
    return next((s.views.lens for s in streams if isinstance(s, Footage) and s.views), None)


def fit_lens(dataset: Dataset, need: Need, recipe: Recipe) -> Lens:
    """A lens that is trained is trained only once: views that were kept say which it was."""
    if recipe.method == ANY_STREAMS:
        from harken.methods.ioht.lens import BlobLens

        return BlobLens(need.kind, finds_people=dataset.fall_count > 0)
    if not recipe.sees_whole_frames:
        return BodyLens(need.kind)
    from harken.methods.camera.resnet_lens import ResNetLens, train_lens

    if isinstance(kept := _kept_lens(dataset, need), ResNetLens):
        return kept
    method: Any = published_classifier(recipe.method, recipe.published, recipe.seed)
    return train_lens(dataset, need, method)


def _look_here(dataset: Dataset, need: Need, lens: Lens) -> Iterable[Views | None]:
    return (look_at(item, need, lens) for item in progress(dataset, "Frames", len(dataset)))


def with_views(
    dataset: Dataset, needs: list[Need], recipe: Recipe, look: LookAtAll = _look_here
) -> Dataset:
    """With every camera's frames looked at, once for all that follows."""
    for need in (need for need in needs if need.kind.from_camera):
        lens = fit_lens(dataset, need, recipe)
        dataset = keeping(dataset, need, lens, look(dataset, need, lens))
    return dataset


def _train_on(dataset: Dataset, needs: list[Need], recipe: Recipe) -> Recognizer:
    if (
        recipe.method not in PUBLISHED
        and dataset.target == "activity"
        and len(by_source(needs)) > 1
    ):
        any_way = bool(recipe.activities.any_orientation)
        return train_joint(dataset, needs, any_orientation=any_way, seed=recipe.seed)
    if needs[0].kind is Kind.EVENTS:
        return train_home(dataset, recipe.home, recipe.seed)
    if needs[0].kind.from_camera:
        task, settings = Task.of_activities(dataset.activities), recipe.for_clips
        return train_clips(recipe.method, dataset, needs[0], task, settings, recipe.seed)
    if recipe.method in PUBLISHED:
        return train_windowed(recipe.method, dataset, needs, recipe.published, recipe.seed)
    return train_inertial(dataset, needs, recipe.activities, recipe.seed)


def fit_recognizer(dataset: Dataset, needs: list[Need], recipe: Recipe) -> Recognizer | None:
    activities, train = dataset.activities, partial(_train_on, recipe=recipe)
    if len(activities) < 2:
        return None
    recognizer: Recognizer
    if recipe.method == ANY_STREAMS:
        from harken.methods.ioht.training import train_ioht

        recognizer = train_ioht(dataset, needs, recipe.published, recipe.seed)
    elif recipe.method in PUBLISHED or dataset.target == "subject":
        recognizer = train(dataset, needs)
    elif len(by_source(needs)) == 1:
        recognizer = train(of_source(dataset, needs, needs), needs)
    else:
        recognizer = train_fused(dataset, needs, train, recipe.seed)
    if missing := sorted(set(activities) - set(recognizer.labels)):
        warn(f"Too little data to learn {listed(missing)}.")
    return recognizer


def _train_detector(dataset: Dataset, need: Need, recipe: Recipe) -> Detector:
    if recipe.sees_whole_frames:
        return FallenDetector(
            train_clips(recipe.method, dataset, need, FALLEN, recipe.published, recipe.seed)
        )
    if need.kind.from_camera:
        from harken.methods.camera.fall_training import train_descents

        return train_descents(dataset, need, recipe.camera.fall_regularisation)
    return train_falls(dataset, need, recipe.falls, recipe.seed)


def fit_fall_detectors(dataset: Dataset, needs: list[Need], recipe: Recipe) -> tuple[Detector, ...]:
    """One for each worn device and camera, as any of them may be the only one there."""
    if not dataset.fall_count:
        return ()
    detectors, causes = [], {}
    for need, *_ in by_source(needs):
        if need.kind is not Kind.EVENTS and (part := of_source(dataset, [need], needs)).fall_count:
            try:
                detectors.append(_train_detector(part, need, recipe))
            except HarkenError as error:
                causes[need.name] = str(error)
    if causes and dataset.fall_count == 1 and len(dataset.activities) > 1:
        warn("One fall is too few to learn from, so the model has no fall detector.")
        return ()
    if causes and not detectors:
        raise HarkenError(" ".join(dict.fromkeys(causes.values())))
    if not detectors:
        cause = "Home sensors cannot see a fall, and no worn device or camera was there for one"
        if len(dataset.activities) < 2:
            raise HarkenError(f"{dataset.source.name}: {cause}. Label two activities.")
        warn(f"{cause}, so the model has no fall detector.")
    elif causes:
        warn(" ".join([f"No falls are learned from {listed(causes)}.", *causes.values()]))
    return tuple(detectors)


#: A model's two parts do not depend on each other, and may be trained side by side.
PARTS: tuple[Callable[[Dataset, list[Need], Recipe], Any], ...] = (
    fit_fall_detectors,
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
    detectors: tuple[Detector, ...],
    recognizer: Recognizer | None,
) -> Model:
    devices = dict.fromkeys(need.device for need in needs if need.device and need.kind.is_worn)
    placement = dataset.source.placement or " and ".join(devices) or None
    card = Card(placement, (training_data(dataset),), target=dataset.target)
    lenses = {need.name: _kept_lens(dataset, need) for need in needs if need.kind.from_camera}
    return Model(recognizer, detectors, card, own_lenses=lenses)


def fit(dataset: Dataset, recipe: Recipe) -> Model:
    """Learn the activities if there are at least two, and falls if there are any."""
    check_classes(dataset, recipe)
    needs = needs_of(dataset, recipe.method)
    dataset = with_views(dataset, needs, recipe)
    return assemble(dataset, needs, *(part(dataset, needs, recipe) for part in PARTS))
