"""A trained model: a recognizer of activities, a fall detector, or both, and its card."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from harken.data.dataset import Source, Target
from harken.data.episodes import OTHER
from harken.data.errors import HarkenError
from harken.methods.camera.lenses import BodyLens, Lens
from harken.methods.contract import Detector, Recognizer
from harken.methods.needs import Need
from harken.methods.published import WHOLE_FRAMES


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
    fall_detector: Detector | None = field(repr=False)
    card: Card = field(repr=False)
    name: str = "model"
    #: For a camera: what turns its frames into the views that both parts take.
    lens: Lens | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.recognizer is None and self.fall_detector is None:
            raise ValueError("a model needs a recognizer or a fall detector")
        if self.fall_detector and not 0 < (threshold := self.fall_detector.threshold) < 1:
            raise HarkenError(f"The fall threshold must lie between 0 and 1, not {threshold}.")

    @property
    def sees_people(self) -> bool:
        return isinstance(self.lens, BodyLens)

    @property
    def method(self) -> str:
        if self.recognizer:
            return self.recognizer.method
        return WHOLE_FRAMES if self.lens and not self.sees_people else "default"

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
        if self.lens:
            view = "sees the whole body" if self.sees_people else "sees the room as in training"
            return self.card.placement or f"a fixed, upright camera that {view}"
        any_way = self.recognizer is None or self.recognizer.any_orientation
        place = self.card.placement or "the place used in training"
        return f"{place}, turned {'any way' if any_way else 'as in training'}"

    @property
    def assumptions(self) -> list[str]:
        """What goes with every prediction."""
        notes = [f"Placement assumed: {self.placement}."]
        if not self.fall_detector:
            notes.append("This model has no fall detector: falls not checked.")
        if self.zones:
            notes.append("Falls that end in an ignored zone are not reported.")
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
        detector: Any = self.fall_detector
        return replace(self, fall_detector=replace(detector, threshold=threshold))

    def ignoring_zones(self, zones: Sequence[Sequence[float] | str] | None) -> "Model":
        """The same model, with no alarm for someone who comes to rest in one of these zones.

        Each is left, top, right and bottom, as shares of the picture's width and height.
        """
        if not zones:
            return self
        if not (self.fall_detector and self.sees_people):
            raise HarkenError(f"{self.name} follows no falling body in a picture, so has no zones.")
        from harken.methods.camera.falls import checked_zones

        detector: Any = self.fall_detector
        return replace(self, fall_detector=replace(detector, zones=checked_zones(zones)))

    @property
    def zones(self) -> Sequence[tuple[float, float, float, float]]:
        return getattr(self.fall_detector, "zones", ())
