"""The streams that a model needs, and finding them in a recording."""

from collections.abc import Sequence
from dataclasses import dataclass

from harken.data.dataset import Dataset
from harken.data.errors import HarkenError, listed, warn
from harken.data.footage import Footage
from harken.data.recording import Recording, Signal, Stream
from harken.data.units import Kind, stream_name
from harken.methods.published import PUBLISHED

MIN_RATE_HZ, MIN_FPS = 10.0, 5.0
#: A nominal 10 Hz often runs a little slow.
_RATE_TOLERANCE = 0.9


@dataclass(frozen=True)
class Need:
    kind: Kind
    device: str = ""

    @property
    def name(self) -> str:
        return stream_name(self.device, self.kind)

    def __str__(self) -> str:
        return self.kind.description + (f" from {self.device}" if self.device else "")


def kinds_by_name(needs: Sequence[Need]) -> dict[str, Kind]:
    return {need.name: need.kind for need in needs}


def find_streams(
    recording: Recording, needs: Sequence[Need], placement: str | None = None
) -> dict[str, Stream]:
    """The recording's stream for each need, by the need's name."""
    one_device = len({need.device for need in needs}) == 1
    found = {}
    for need in needs:
        of_kind = [stream for stream in recording.streams if stream.kind is need.kind]
        named = [stream for stream in of_kind if stream.device in {need.device, placement}]
        if not named and one_device and len(of_kind) == 1:
            named = [stream for stream in of_kind if not (stream.device and need.device)]
        if not named:
            raise _refusal(recording, need, of_kind)
        _check_rate(recording, named[0])
        found[need.name] = named[0]
    return found


def find_signals(recording: Recording, needs: Sequence[Need]) -> dict[str, Signal]:
    return {k: v for k, v in find_streams(recording, needs).items() if isinstance(v, Signal)}


def find_footage(recording: Recording, need: Need) -> Footage:
    footage = find_streams(recording, [need])[need.name]
    assert isinstance(footage, Footage)
    return footage


def _check_rate(recording: Recording, stream: Stream) -> None:
    least_hz, advice = MIN_RATE_HZ, "If the times are not in seconds, pass --time-unit."
    if stream.kind.from_camera:
        least_hz, advice = MIN_FPS, "If its frames came faster than the file says, pass --fps."
    if stream.timing.rate_hz < least_hz * _RATE_TOLERANCE:
        cause = (
            f"is sampled at {stream.timing.rate_hz:.3g} Hz" if len(stream) > 1 else "has one sample"
        )
        raise HarkenError(
            " ".join(
                [
                    f"{recording.name}: {stream.name} {cause}, and the model needs at least "
                    f"{least_hz:g} Hz.",
                    *(stream.doubts or [advice]),
                ]
            )
        )


def _refusal(recording: Recording, need: Need, of_kind: list[Stream]) -> HarkenError:
    if len(of_kind) > 1 and not need.device:
        return HarkenError(
            f"{recording.name}: the model needs {need} from one device, and there are "
            f"{len(of_kind)}: {listed(stream.device for stream in of_kind)}. If these are separate "
            "recordings, give each as an input of its own; if one person wore them, pick one "
            "with --device."
        )
    held = listed(Need(stream.kind, stream.device) for stream in recording.streams)
    return HarkenError(
        " ".join(
            [
                f"{recording.name}: the model needs {need}, but the recording holds {held}.",
                *recording.doubts,
            ]
        )
    )


def needs_of(dataset: Dataset, method: str) -> list[Need]:
    """What a method learns from. The default takes a camera if every recording has one."""
    shared = set(Kind).intersection(*({s.kind for s in i.recording.streams} for i in dataset))
    if method in PUBLISHED:
        kind = PUBLISHED[method][1]
    elif dataset.target == "subject":
        kind = Kind.ACCELERATION
    else:
        usable = [each for each in (Kind.VIDEO, Kind.DEPTH, Kind.ACCELERATION) if each in shared]
        kind = usable[0] if usable else dataset.items[0].recording.streams[-1].kind
        if len(usable) > 1:
            warn(f"Only {kind.description} is used. Pick another stream with --stream.")
    if not kind.from_camera:
        return inertial_needs(dataset)
    if dataset.target == "subject":
        raise HarkenError(f"{method} does not tell who is walking. Leave out --target.")
    for item in dataset:
        find_footage(item.recording, Need(kind))
    return [Need(kind)]


def inertial_needs(dataset: Dataset) -> list[Need]:
    """The accelerometers, and their gyroscopes, that every recording of a data set has."""
    recordings = [item.recording for item in dataset]
    worn = [[s.device for s in r.streams if s.kind is Kind.ACCELERATION] for r in recordings]
    for recording, devices in zip(recordings, worn, strict=True):
        if not devices:
            raise _refusal(recording, Need(Kind.ACCELERATION), [])
    shared = sorted(set(worn[0]).intersection(*worn))
    alone = all(len(devices) == 1 for devices in worn)
    if not shared and not alone:
        raise HarkenError(
            f"{dataset.source.name}: no device is in every recording. Name each device's file, or "
            "its columns, the same in all of them."
        )
    needs = []
    for device in shared or [""]:
        needs.append(Need(Kind.ACCELERATION, device))
        gyroscopes = [
            any(s.kind is Kind.ANGULAR_RATE and (alone or s.device == device) for s in r.streams)
            for r in recordings
        ]
        if all(gyroscopes):
            needs.append(Need(Kind.ANGULAR_RATE, device))
        elif any(gyroscopes):
            warn(f"Only some recordings have {Need(Kind.ANGULAR_RATE, device)}, so it is not used.")
    if not alone and (unused := set().union(*worn) - set(shared)):
        warn(f"Only some recordings have {listed(sorted(unused))}, so those are not used.")
    return needs
