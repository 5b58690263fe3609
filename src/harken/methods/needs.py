"""The streams that a model needs, and finding them in a recording."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harken.data.dataset import Dataset
from harken.data.errors import HarkenError, listed
from harken.data.events import EventLog
from harken.data.footage import Footage
from harken.data.recording import Recording, Signal, Stream
from harken.data.units import Kind, stream_name

MIN_RATE_HZ, MIN_FPS = 10.0, 5.0
#: A nominal 10 Hz often runs a little slow.
RATE_TOLERANCE = 0.9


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


def by_source(needs: Sequence[Need]) -> list[list[Need]]:
    """A source is one worn device with all its sensors, one camera, or the home's events."""
    sources: dict[object, list[Need]] = {}
    for need in needs:
        sources.setdefault(need.device if need.kind.is_worn else need, []).append(need)
    return list(sources.values())


def streams_at_hand(
    recording: Recording, needs: Sequence[Need], placement: str | None = None
) -> dict[str, Stream]:
    """The recording's stream for each need that it has one for, by the need's name."""
    found = {}
    for need in needs:
        of_kind = [stream for stream in recording.streams if stream.kind is need.kind]
        named = [stream for stream in of_kind if stream.device in {need.device, placement}]
        if not named and len(of_kind) == 1:
            (only,) = of_kind
            one_wanted = sum(other.kind is need.kind for other in needs) == 1
            unnamed = one_wanted and not (only.device and need.device)
            named = [only] * (unnamed or only.file_device == need.device)
        if named:
            found[need.name] = named[0]
    return found


def find_streams(
    recording: Recording, needs: Sequence[Need], placement: str | None = None
) -> dict[str, Stream]:
    """The same, but it must have them all, and at a rate that will do."""
    found = streams_at_hand(recording, needs, placement)
    for need in needs:
        if need.name not in found:
            raise refusal(recording, need)
        check_rate(recording, found[need.name])
    return found


def find_signals(recording: Recording, needs: Sequence[Need]) -> dict[str, Signal]:
    return {k: v for k, v in find_streams(recording, needs).items() if isinstance(v, Signal)}


def find_footage(recording: Recording, need: Need) -> Footage:
    footage = find_streams(recording, [need])[need.name]
    assert isinstance(footage, Footage)
    return footage


def find_log(recording: Recording) -> EventLog:
    if recording.log is None:
        raise refusal(recording, Need(Kind.EVENTS))
    return recording.log


def of_source(dataset: Dataset, source: Sequence[Need], needs: Sequence[Need]) -> Dataset:
    """The recordings that have this source among `needs`, with only its streams."""
    items = []
    for item in dataset:
        found = streams_at_hand(item.recording, needs)
        if all(need.name in found for need in source):
            streams = [found[need.name] for need in source]
            span_s = item.recording.span_s
            streams = [s.covering(span_s) if isinstance(s, EventLog) else s for s in streams]
            recording = replace(item.recording, streams=tuple(streams))
            items.append(replace(item, recording=recording))
    return replace(dataset, items=tuple(items))


def check_rate(recording: Recording, stream: Stream) -> None:
    least_hz, advice = MIN_RATE_HZ, "If the times are not in seconds, pass --time-unit."
    if stream.kind.from_camera:
        least_hz, advice = MIN_FPS, "If its frames came faster than the file says, pass --fps."
    if stream.kind is not Kind.EVENTS and stream.timing.rate_hz < least_hz * RATE_TOLERANCE:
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


def refusal(recording: Recording, need: Need) -> HarkenError:
    of_kind = [stream for stream in recording.streams if stream.kind is need.kind]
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
