"""From a data set to a model."""

from dataclasses import dataclass, field

from harken.data.dataset import Dataset
from harken.data.episodes import FALL, OTHER
from harken.data.errors import HarkenError, listed, warn
from harken.methods.fall_training import FallSettings, train_falls
from harken.methods.inertial_training import InertialSettings, train_inertial
from harken.methods.model import Card, Model, TrainingData
from harken.methods.needs import inertial_needs

METHODS = ("default",)


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a model, apart from the data."""

    method: str = "default"
    seed: int = 0
    activities: InertialSettings = field(default_factory=InertialSettings)
    falls: FallSettings = field(default_factory=FallSettings)

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise HarkenError(f"Unknown method {self.method!r}. Choose from: {listed(METHODS)}.")
        if not 0 <= self.seed < 2**31:
            raise HarkenError(f"The seed must be from 0 to {2**31 - 1}, not {self.seed}.")


def training_data(dataset: Dataset) -> TrainingData:
    return TrainingData(dataset.source, tuple(dataset.subjects), len(dataset))


def fit(dataset: Dataset, recipe: Recipe) -> Model:
    """Learn the activities if there are at least two, and falls if there are any."""
    activities, has_falls = dataset.activities, dataset.fall_count > 0
    if len(activities) + has_falls < 2:
        raise HarkenError(
            f"{dataset.source.name}: there is only one class, {listed(activities) or FALL}, and a "
            "model needs two. Label a second one, or pass --unlabelled other to learn the rest "
            "of the time as other."
        )
    if len(activities) == 1 and activities != [OTHER]:
        warn(f"{activities[0]} is the only activity, so the model will only detect falls.")
    needs = inertial_needs(dataset)
    detector = train_falls(dataset, needs, recipe.falls, recipe.seed) if has_falls else None
    recognizer = None
    if len(activities) > 1:
        recognizer = train_inertial(dataset, needs, recipe.activities, recipe.seed)
    devices = dict.fromkeys(need.device for need in needs if need.device)
    placement = dataset.source.placement or " and ".join(devices) or None
    return Model(recognizer, detector, Card(placement, (training_data(dataset),)))
