"""Which model reads which device."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from harken.data.errors import HarkenError, listed
from harken.data.units import Kind
from harken.methods.camera.lenses import Lens
from harken.methods.contract import Detector
from harken.methods.model import Model
from harken.methods.model_file import load_model
from harken.methods.needs import Need
from harken.monitor.config.checks import Problem
from harken.monitor.config.loading import refuse
from harken.monitor.config.schema import CameraConfig, Config, HomeConfig, HubConfig, WearableConfig
from harken.monitor.ingest.messages import KINDS


@dataclass(frozen=True)
class ActivityPlan:
    model: Model
    #: The model's name for what each device sends. The home's events have no device.
    streams: Mapping[tuple[str, Kind], str]


@dataclass
class HomePlan:
    detectors: dict[str, Detector] = field(default_factory=dict)
    #: For each camera. The first is its fall detector's.
    lenses: dict[str, list[Lens]] = field(default_factory=dict)
    activities: dict[str, ActivityPlan] = field(default_factory=dict)


def plan_homes(config: Config, path: Path) -> dict[str, HomePlan]:
    """Model files are found from the config's folder, and each is loaded once."""
    problems: list[Problem] = []

    @cache
    def load(name: str) -> Model:
        beside = path.parent / name
        return load_model(beside if beside.is_file() or beside.suffix else name)

    @contextmanager
    def blaming(key: str) -> Iterator[None]:
        try:
            yield
        except HarkenError as error:
            problems.append((key, str(error)))

    plans = {name: HomePlan() for name in config.homes}
    for name, home in config.homes.items():
        for device, own in home.devices.items():
            if not isinstance(own, HubConfig):
                with blaming(f"homes.{name}.devices.{device}"):
                    _plan_falls(plans[name], device, own, load)
        for person in home.people:
            with blaming(f"homes.{name}.people.{person}.model"):
                _plan_activities(plans[name], home, person, load)
    if problems:
        refuse(path, problems)
    return plans


def _bundled_for(device: WearableConfig | CameraConfig) -> str:
    return device.placement if isinstance(device, WearableConfig) else "camera"


def _plan_falls(
    plan: HomePlan, name: str, device: WearableConfig | CameraConfig, load: Callable[[str], Model]
) -> None:
    model = load(device.fall_model or _bundled_for(device))
    model = model.with_fall_threshold(device.fall_threshold)
    if isinstance(device, CameraConfig):
        model = model.ignoring_zones(device.ignore_zones)
    is_camera = isinstance(device, CameraConfig)
    fitting = [each for each in model.fall_detectors if each.need.kind.from_camera == is_camera]
    if not fitting:
        raise HarkenError(f"its fall_model, {model.name}, detects no falls from a {device.kind}")
    detector = plan.detectors[name] = next(
        (d for d in fitting if d.need.device == name), fitting[0]
    )
    if is_camera:
        plan.lenses[name] = [model.lenses[detector.need.name]]


def _plan_activities(
    plan: HomePlan, home: HomeConfig, person: str, load: Callable[[str], Model]
) -> None:
    devices = {
        name: device
        for name, device in home.devices.items()
        if not isinstance(device, HubConfig) and home.person_of(name) == person
    }
    chosen = home.people[person].model
    if not chosen:
        best = ["waist", "camera", "wrist"].index
        ranked = sorted(devices, key=lambda name: best(_bundled_for(devices[name])))
        if not ranked:
            return
        chosen, devices = _bundled_for(devices[ranked[0]]), {ranked[0]: devices[ranked[0]]}
    model = load(chosen)
    if model.recognizer:
        model = replace(model, fall_detectors=())
    sources = {need: _source_of(need, model, home, devices) for need in model.needs}
    streams = {(s, need.kind): need.name for need, s in sources.items() if s is not None}
    if model.is_fused:
        model = model.reading(streams.values())
    if missing := [need for need in model.needs if need.name not in streams.values()]:
        raise HarkenError(
            f"{model.name} needs {listed(missing)}, and no one device of {person} gives that. "
            "Name each device as the model does"
        )
    streams = {key: name for key, name in streams.items() if name in {n.name for n in model.needs}}
    plan.activities[person] = ActivityPlan(model, streams)
    for (device, _), name in streams.items():
        if (lens := model.lenses.get(name)) and lens not in plan.lenses.setdefault(device, []):
            plan.lenses[device].append(lens)


def _source_of(
    need: Need,
    model: Model,
    home: HomeConfig,
    devices: Mapping[str, WearableConfig | CameraConfig],
) -> str | None:
    """By its name, else by its placement, else the only one that there is and that is needed."""
    if need.kind is Kind.EVENTS:
        return "" if home.bridges or home.devices else None
    if not need.kind.from_camera and need.kind not in KINDS.values():
        return None
    is_camera = need.kind.from_camera
    able = [name for name, each in devices.items() if isinstance(each, CameraConfig) == is_camera]
    place = need.device or model.card.placement
    wanted = sum(other.kind is need.kind for other in model.needs)
    choices = (
        [name for name in able if name == need.device],
        [name for name in able if _bundled_for(devices[name]) == place],
        able * (wanted == 1),
    )
    return next((names[0] for names in choices if len(names) == 1), None)
