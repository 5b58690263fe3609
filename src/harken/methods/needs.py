"""The streams that a model needs, and finding them in a recording."""

from collections.abc import Sequence
from dataclasses import dataclass

from harken.data.dataset import Dataset
from harken.data.errors import HarkenError, listed, warn
from harken.data.recording import Recording, Signal, stream_name
from harken.data.units import Kind

MIN_RATE_HZ = 10.0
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
) -> dict[str, Signal]:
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
        rate_hz = named[0].timing.rate_hz
        if rate_hz < MIN_RATE_HZ * _RATE_TOLERANCE:
            raise HarkenError(
                f"{recording.name}: {named[0].name} is sampled at {rate_hz:.3g} Hz, and the model "
                f"needs at least {MIN_RATE_HZ:g} Hz. If the times are not in seconds, pass "
                "--time-unit."
            )
        found[need.name] = named[0]
    return found


def _refusal(recording: Recording, need: Need, of_kind: list[Signal]) -> HarkenError:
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
