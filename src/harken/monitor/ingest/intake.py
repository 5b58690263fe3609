"""Where every message comes in: it is checked, timed, stored and handed on."""

import logging
import math
import threading
import time
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import ValidationError
from pydantic_core import from_json

from harken.data.errors import HarkenError
from harken.data.events import MAX_SENSORS
from harken.data.samples import Samples
from harken.monitor.arrivals import Arrival, Event
from harken.monitor.config.schema import Config, WearableConfig
from harken.monitor.ingest.allowance import Allowance
from harken.monitor.ingest.bridges import BRIDGES
from harken.monitor.ingest.device_clock import DeviceClock
from harken.monitor.ingest.messages import MAX_MESSAGE_BYTES, Report, cause_of, read_message
from harken.monitor.ingest.sensor_logger import is_sensor_logger, read_sensor_logger
from harken.monitor.metrics import Metrics
from harken.monitor.store.journal import Write
from harken.monitor.store.readings import Receipt, reading_writes

log = logging.getLogger(__name__)

MESSAGES_A_SECOND, DEVICE_BURST, BRIDGE_BURST = 60, 1200, 20_000
#: A message counts once more for each of these, so that large ones cannot come as often.
_BYTES_A_MESSAGE = 2**14
_REPEATS_KNOWN = 128
_COMPLAIN_EVERY_S = 60.0

#: Whether a home has use for a sensor that a bridge speaks of, by the names of the three.
Wanted = Callable[[str, str, str], bool]


class TooFastError(HarkenError):
    """The sender is past its limit, and may try again."""


@dataclass
class _Sender:
    allowance: Allowance
    clock: DeviceClock = field(default_factory=DeviceClock)
    #: The offset that each of its last messages got, so that a repeat lands on itself.
    offsets_s: dict[int, float] = field(default_factory=dict)
    #: A bridge repeats them, and only changes are kept.
    states: dict[str, float] = field(default_factory=dict)
    complained_s: float = -math.inf
    lock: threading.Lock = field(default_factory=threading.Lock)

    def remember(self, receipt: Receipt) -> None:
        self.offsets_s[receipt.digest] = receipt.offset_s
        if len(self.offsets_s) > _REPEATS_KNOWN:
            del self.offsets_s[next(iter(self.offsets_s))]


@dataclass(frozen=True, slots=True)
class Taken:
    """Store `writes`, and only then acknowledge. A repeat has no `arrival`."""

    writes: list[Write]
    arrival: Arrival | None


class Intake:
    """Its methods raise `HarkenError` for a message that is skipped, having counted it."""

    def __init__(self, config: Config, wanted: Wanted, metrics: Metrics) -> None:
        self._homes, self._wanted, self._metrics = config.homes, wanted, metrics
        self._stranger_s = -math.inf
        self._senders = {
            (name, source): _Sender(Allowance(MESSAGES_A_SECOND, burst))
            for name, home in config.homes.items()
            for sources, burst in ((home.devices, DEVICE_BURST), (home.bridges, BRIDGE_BURST))
            for source in sources
        }

    def resume(self, arrival: Arrival, receipt: Receipt) -> None:
        """Go on from a message that was stored before the start."""
        if sender := self._senders.get((arrival.home, arrival.source)):
            sender.clock = DeviceClock(receipt.offset_s, arrival.until_s)
            sender.remember(receipt)

    def count_stranger(self, home: str, device: str) -> None:
        self._metrics.count(home, "unknown_device")
        if time.monotonic() - self._stranger_s > _COMPLAIN_EVERY_S:
            self._stranger_s = time.monotonic()
            log.warning("%s: skipped a message of %.64r, which is not in the config", home, device)

    def from_device(self, home: str, device: str, payload: bytes) -> Taken:
        now_s, config = time.time(), self._homes[home].devices[device]
        with self._admitted(home, device, payload, now_s) as sender:
            content = from_json(payload, allow_inf_nan=False)
            read = read_sensor_logger if is_sensor_logger(content) else read_message
            report = read(content, config if isinstance(config, WearableConfig) else None)
            self._count_sensors(sender, report.states)
            spans_s = [(s.time_s[0], s.time_s[-1]) for s in report.samples.values()]
            spans_s += [(report.time_s, report.time_s)] * (report.time_s is not None)
            # Its length makes up for a checksum's few bits.
            digest = len(payload) << 32 | zlib.crc32(payload)
            is_repeat = bool(spans_s) and digest in sender.offsets_s
            offset_s, until_s = sender.offsets_s.get(digest, 0.0), now_s
            if spans_s:
                first_s, last_s = min(s[0] for s in spans_s), max(s[1] for s in spans_s)
                if not is_repeat:
                    offset_s = float(sender.clock.offset_for(first_s, last_s, now_s))
                    sender.remember(Receipt(digest, offset_s))
                until_s = float(last_s + offset_s)
            self._charge(sender, payload, min(until_s, now_s))
        self._metrics.count(home, "repeat" if is_repeat else "taken")
        arrival = _timed(report, offset_s, Arrival(home, device, now_s, until_s))
        person = self._homes[home].person_of(device)
        # A repeat is stored again, as its sender may not have been told that it was.
        writes = reading_writes(arrival, person, Receipt(digest, offset_s))
        return Taken(writes, None if is_repeat else arrival)

    def from_bridge(
        self, home: str, bridge: str, topic: str, payload: bytes, *, retained: bool
    ) -> Taken:
        now_s = time.time()
        # A bridge's own lists of devices and settings are large, and of no use here.
        if topic.startswith("bridge/") and len(payload) > _BYTES_A_MESSAGE:
            return Taken([], None)
        with self._admitted(home, bridge, payload, now_s) as sender:
            word = BRIDGES[bridge].read(topic, payload)
            self._charge(sender, payload, now_s)
            if word is None or (retained and word.online is None):
                return Taken([], None)
            events, sensor = [], word.sensor
            if (
                sensor
                and (word.states or sensor in sender.states)
                and self._wanted(home, bridge, sensor)
            ):
                self._count_sensors(sender, [sensor])
                for number, state in enumerate(word.states):
                    if repr(state) != repr(sender.states[sensor]):
                        sender.states[sensor] = state
                        events.append(Event(now_s + number / 1000, sensor, state))
        self._metrics.count(home, "taken")
        heard = [sensor] if sensor and not any(map(math.isnan, word.states)) else []
        arrival = Arrival(home, bridge, now_s, now_s, {}, events, heard, (), word.online, retained)
        return Taken(reading_writes(arrival, "", Receipt(0, 0.0)), arrival)

    @contextmanager
    def _admitted(self, home: str, source: str, payload: bytes, now_s: float) -> Iterator[_Sender]:
        sender = self._senders[home, source]
        with sender.lock:
            try:
                if sender.allowance.is_spent(now_s):
                    raise TooFastError(f"more than {MESSAGES_A_SECOND} messages a second")
                if len(payload) > MAX_MESSAGE_BYTES:
                    raise HarkenError(f"larger than {MAX_MESSAGE_BYTES >> 20} MiB")
                yield sender
            except TooFastError as error:
                self._skip(home, source, "too_fast", str(error))
                raise
            except ValueError as error:
                cause = cause_of(error) if isinstance(error, ValidationError) else str(error)
                self._charge(sender, payload[:MAX_MESSAGE_BYTES], now_s)
                self._skip(home, source, "bad", cause)
                raise HarkenError(cause) from None

    def _skip(self, home: str, source: str, outcome: str, cause: str) -> None:
        self._metrics.count(home, outcome)
        sender, now_s = self._senders[home, source], time.monotonic()
        if now_s - sender.complained_s > _COMPLAIN_EVERY_S:
            sender.complained_s = now_s
            log.warning("%s/%s: skipped a message: %r", home, source, cause)

    @staticmethod
    def _charge(sender: _Sender, payload: bytes, about_s: float) -> None:
        for _ in range(1 + len(payload) // _BYTES_A_MESSAGE):
            sender.allowance.charge(about_s)

    @staticmethod
    def _count_sensors(sender: _Sender, names: Collection[str]) -> None:
        new = [name for name in names if name not in sender.states]
        if len(sender.states) + len(new) > MAX_SENSORS:
            raise HarkenError(f"more than {MAX_SENSORS} sensors")
        sender.states |= dict.fromkeys(new, math.inf)


def _timed(report: Report, offset_s: float, bare: Arrival) -> Arrival:
    samples = {k: Samples(s.time_s + offset_s, s.values) for k, s in report.samples.items()}
    time_s = bare.received_s if report.time_s is None else report.time_s + offset_s
    events = [Event(time_s, sensor, state) for sensor, state in report.states.items()]
    heard = [event.sensor for event in events if not math.isnan(event.value)]
    return Arrival(bare.home, bare.source, bare.received_s, bare.until_s, samples, events, heard)
