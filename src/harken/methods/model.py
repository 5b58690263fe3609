"""A trained model: a recognizer of activities, fall detectors, or both, and its card."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from harken.data.dataset import Source, Target
from harken.data.episodes import OTHER
from harken.data.errors import HarkenError, listed
from harken.methods.camera.lenses import BodyLens, Lens
from harken.methods.contract import Detector, Recognizer
from harken.methods.fusion import FusedRecognizer
from harken.methods.home.description import HomeDescription
from harken.methods.needs import Need, by_source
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
    #: One for each stream that can see a fall. They share their threshold.
    fall_detectors: tuple[Detector, ...] = field(repr=False)
    card: Card = field(repr=False)
    name: str = "model"
    #: By the camera's stream, where the method does not use the default lens.
    own_lenses: Mapping[str, Lens] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if self.recognizer is None and not self.fall_detectors:
            raise ValueError("a model needs a recognizer or a fall detector")
        if (threshold := self.fall_threshold) is not None and not 0 < threshold < 1:
            raise HarkenError(f"The fall threshold must lie between 0 and 1, not {threshold}.")

    @property
    def fall_threshold(self) -> float | None:
        return self.fall_detectors[0].threshold if self.fall_detectors else None

    @property
    def lenses(self) -> dict[str, Lens]:
        """For each camera, what turns its frames into the views that both parts take."""
        cameras = (need for need in self.needs if need.kind.from_camera)
        return {need.name: self.own_lenses.get(need.name, BodyLens(need.kind)) for need in cameras}

    @property
    def sees_people(self) -> bool:
        return any(isinstance(lens, BodyLens) for lens in self.lenses.values())

    @property
    def method(self) -> str:
        if self.recognizer:
            return self.recognizer.method
        return WHOLE_FRAMES if self.lenses and not self.sees_people else "default"

    @property
    def activities(self) -> Sequence[str]:
        return self.recognizer.labels if self.recognizer else ()

    @cached_property
    def needs(self) -> list[Need]:
        needs = list(self.recognizer.needs) if self.recognizer else []
        return list(dict.fromkeys([*needs, *(each.need for each in self.fall_detectors)]))

    @property
    def is_fused(self) -> bool:
        """Whether it goes on with the other streams when one is missing."""
        apart = self.recognizer is None or isinstance(self.recognizer, FusedRecognizer)
        return apart and len(by_source(self.needs)) > 1

    def reading(self, streams: Collection[str]) -> "Model":
        """The same model with only what reads these streams, for when the others are not there."""
        recognizer = self.recognizer
        if isinstance(recognizer, FusedRecognizer):
            recognizer = recognizer.reading(streams)
        elif recognizer and any(need.name not in streams for need in recognizer.needs):
            recognizer = None
        detectors = tuple(each for each in self.fall_detectors if each.need.name in streams)
        if not recognizer and not detectors:
            wanted = (" with ".join(map(str, source)) for source in by_source(self.needs))
            raise HarkenError(f"{self.name} needs at least one of: {listed(wanted)}.")
        return replace(self, recognizer=recognizer, fall_detectors=detectors)

    @property
    def home(self) -> HomeDescription | None:
        """What it knows of the home, if it reads events."""
        parts = getattr(self.recognizer, "members", [self.recognizer])
        return next(filter(None, (getattr(part, "home", None) for part in parts)), None)

    @property
    def placement(self) -> str:
        places, worn = [], any(need.kind.is_worn for need in self.needs)
        if worn:
            any_way = self.recognizer is None or self.recognizer.any_orientation
            place = self.card.placement or "the place used in training"
            places.append(f"{place}, turned {'any way' if any_way else 'as in training'}")
        if self.home:
            places.append("the home's sensors as in training")
        if self.lenses:
            view = "sees the whole body" if self.sees_people else "sees the room as in training"
            stated = None if worn else self.card.placement
            places.append(stated or f"a fixed, upright camera that {view}")
        return "; ".join(places)

    @property
    def assumptions(self) -> list[str]:
        """What goes with every prediction."""
        notes = [f"Placement assumed: {self.placement}."]
        if not self.fall_detectors:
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
        if not self.fall_detectors:
            raise HarkenError(f"{self.name} has no fall detector, so it has no fall threshold.")
        detectors: Any = self.fall_detectors
        return replace(
            self, fall_detectors=tuple(replace(d, threshold=threshold) for d in detectors)
        )

    def ignoring_zones(self, zones: Sequence[Sequence[float] | str] | None) -> "Model":
        """The same model, with no alarm for someone who comes to rest in one of these zones.

        Each is left, top, right and bottom, as shares of the picture's width and height.
        """
        if not zones:
            return self
        detectors: Any = self.fall_detectors
        if not (cameras := {each.need.device for each in detectors if hasattr(each, "zones")}):
            raise HarkenError(f"{self.name} follows no falling body in a picture, so has no zones.")
        if len(cameras) > 1:
            raise HarkenError(
                f"A zone is in one picture, and {self.name} has {listed(sorted(cameras))}."
            )
        from harken.methods.camera.falls import checked_zones

        zoned = (
            replace(each, zones=checked_zones(zones)) if hasattr(each, "zones") else each
            for each in detectors
        )
        return replace(self, fall_detectors=tuple(zoned))

    @property
    def zones(self) -> Sequence[tuple[float, float, float, float]]:
        return next(filter(None, (getattr(d, "zones", ()) for d in self.fall_detectors)), ())
