"""A trained model: a recognizer of activities, a fall detector, or both, and its card."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from harken.data.dataset import Source, Target
from harken.data.episodes import OTHER
from harken.data.errors import HarkenError
from harken.methods.contract import Recognizer
from harken.methods.falls import FallDetector
from harken.methods.needs import Need


@dataclass(frozen=True)
class TrainingData:
    source: Source
    #: Who was in it, so that an evaluation can tell when it meets them again.
    subjects: tuple[str, ...]
    recordings: int


@dataclass(frozen=True)
class Card:
    """What a user should know before trusting a model."""

    placement: str | None = None
    trained_on: tuple[TrainingData, ...] = ()
    #: What was measured, and the result.
    scores: dict[str, str] = field(default_factory=dict)
    target: Target = "activity"


@dataclass(frozen=True, eq=False)
class Model:
    recognizer: Recognizer | None = field(repr=False)
    fall_detector: FallDetector | None = field(repr=False)
    card: Card = field(repr=False)
    name: str = "model"

    def __post_init__(self) -> None:
        if self.recognizer is None and self.fall_detector is None:
            raise ValueError("a model needs a recognizer or a fall detector")

    @property
    def method(self) -> str:
        return self.recognizer.method if self.recognizer else "default"

    @property
    def activities(self) -> Sequence[str]:
        return self.recognizer.labels if self.recognizer else ()

    @property
    def needs(self) -> list[Need]:
        needs = list(self.recognizer.needs) if self.recognizer else []
        if self.fall_detector and self.fall_detector.need not in needs:
            needs.append(self.fall_detector.need)
        return needs

    @property
    def placement(self) -> str:
        any_way = self.recognizer is None or self.recognizer.any_orientation
        place = self.card.placement or "the place used in training"
        return f"{place}, turned {'any way' if any_way else 'as in training'}"

    @property
    def assumptions(self) -> list[str]:
        """What goes with every prediction."""
        notes = [f"Placement assumed: {self.placement}."]
        if not self.fall_detector:
            notes.append("This model has no fall detector: falls not checked.")
        if self.card.target == "subject":
            always = "" if OTHER in self.activities else ", whether they walk or not"
            notes.append(f"It takes anyone for one of the people that it was trained on{always}.")
        if not self.recognizer:
            notes.append("This model only detects falls: all other time is called other.")
        return notes

    def with_fall_threshold(self, threshold: float | None) -> "Model":
        """The same model with another threshold. A lower one misses fewer falls and errs more."""
        if threshold is None:
            return self
        if not self.fall_detector:
            raise HarkenError(f"{self.name} has no fall detector, so it has no fall threshold.")
        return replace(self, fall_detector=replace(self.fall_detector, threshold=threshold))
