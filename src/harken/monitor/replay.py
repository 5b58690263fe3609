"""Playing a recording into a service, as its device would have sent it."""

import itertools
import json
import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from harken.data.errors import HarkenError, listed
from harken.data.progress import progress
from harken.data.recording import Recording, Signal
from harken.data.samples import NO_SAMPLES, Samples, in_chunks
from harken.data.units import TO_SI, Kind
from harken.monitor.ingest.device_clock import LATEST_DELAY_S
from harken.monitor.ingest.messages import KINDS
from harken.monitor.senders import Sender

#: While a home's sensors are quiet, their hub says this often that it is there.
_ALIVE_S = 5.0

Message = dict[str, Any]


def _signals(recording: Recording) -> dict[str, Signal]:
    worn = [s for s in recording.streams if isinstance(s, Signal) and s.kind in KINDS.values()]
    if len(devices := {signal.device for signal in worn}) > 1:
        raise HarkenError(
            f"{recording.name} has several devices: {listed(sorted(devices))}. Pick one with "
            "--device, and play each to its own address."
        )
    if not worn and not recording.log:
        raise HarkenError(
            f"{recording.name} has no worn sensor and no events. A video is played by naming it "
            "as a camera's source in the config."
        )
    return {key: signal for signal in worn for key, kind in KINDS.items() if signal.kind is kind}


def _seconds(signal: Signal, start_s: float) -> Iterator[Samples]:
    """Each second from `start_s` on, for ever."""
    chunks, held = in_chunks(signal), NO_SAMPLES
    for second in itertools.count(1):
        while not (len(held) and held.time_s[-1] >= start_s + second):
            if (chunk := next(chunks, None)) is None:
                break
            held = Samples.join([held, chunk])
        cut = int(held.time_s.searchsorted(start_s + second))
        yield held[:cut]
        held = held[cut:]


def messages_of(recording: Recording, start_s: float) -> Iterator[tuple[float, Message]]:
    """Each with the seconds after the start at which it is complete. `start_s` is the new start."""
    signals = {k: _seconds(s, recording.start_s) for k, s in _signals(recording).items()}
    events, told_s = recording.log.events if recording.log else None, 0.0
    for second in range(math.floor(recording.end_s - recording.start_s) + 1):
        from_s = recording.start_s + second
        for row in range(len(due := events.between(from_s, from_s + 1)) if events else 0):
            value, told_s = due.value.item(row), due.time_s.item(row) - recording.start_s
            state = {due.names[due.sensor[row]]: None if math.isnan(value) else value}
            yield told_s, {"time": start_s + told_s, "events": state}
        message: Message = {}
        for key, seconds in signals.items():
            if len(samples := next(seconds)):
                values = samples.values / (TO_SI[Kind.MAGNETIC_FIELD]["uT"] if key == "mag" else 1)
                after_s = (samples.time_s - from_s).round(6)
                message[key] = np.column_stack([after_s, values.astype(float).round(6)]).tolist()
        if message or (events and second - told_s >= _ALIVE_S):
            told_s = second + 1.0
            yield told_s, {"time": start_s + second, **message}


def replay(recording: Recording, sender: Sender, speed: float) -> int:
    """It ends in the present, so at a higher speed it starts in the past. Gives the count sent."""
    length_s, began_s = recording.end_s - recording.start_s, time.time()
    if not 1 <= speed < math.inf:
        raise HarkenError("--speed must be 1 or more.")
    if (lead_s := length_s * (1 - 1 / speed)) > LATEST_DELAY_S - 60:
        raise HarkenError(
            f"At this speed {recording.name} would start over a day ago, and a service takes no "
            "readings that old. Play a shorter part."
        )
    count = 0
    for after_s, message in progress(messages_of(recording, began_s - lead_s), "Playing", None):
        time.sleep(max(began_s + after_s / speed - time.time(), 0))
        sender.send(json.dumps(message, separators=(",", ":")).encode())
        count += 1
    return count
