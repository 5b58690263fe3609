"""The vocabulary of column names and units."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from harken.data.errors import HarkenError, listed
from harken.data.units import TICKS_PER_SECOND, Kind

_AXES = ("x", "y", "z")
_KIND_WORDS = {
    Kind.ACCELERATION: ("a", "acc", "accel", "acceleration", "accelerometer"),
    Kind.ANGULAR_RATE: ("gyr", "gyro", "gyroscope", "angular", "rotation"),
    Kind.GRAVITY: ("gravity", "grav"),
    Kind.MAGNETIC_FIELD: ("mag", "magnetic", "magnetometer", "magn"),
}
_KIND_OF_WORD = {word: kind for kind, words in _KIND_WORDS.items() for word in words}
_WITHOUT_GRAVITY = {"linear", "lin", "user", "free", "body"}
_FILLERS = {"axis", "total", "raw", "rate", "velocity", "field", "data", "calibrated"}
#: Of several time columns, the one with the earliest of these words is read.
_TIME_WORDS = ("epoch", "epoc", "unix", "time", "t", "timestamp", "datetime", "utc", "elapsed")
_TIME_FILLERS = {"stamp", "date", "local", "since", "start", "seconds", "relative"}

#: Spellings, after `canonical_unit` has taken out case, spaces and carets.
_SPELLINGS = {
    "m/s^2": ("m/s2", "m/s/s", "m/sec2", "ms-2", "ms2", "mps2", "m/s\ufffd"),
    "g": ("g",),
    "mg": ("mg", "millig"),
    "rad/s": ("rad/s", "rad/sec", "rads-1", "rads", "radians/s"),
    "deg/s": ("deg/s", "deg/sec", "°/s", "\ufffd/s", "dps", "degrees/s", "d/s"),
    "T": ("t",),
    "uT": ("ut", "µt", "μt", "microtesla"),
    "gauss": ("gauss",),
    "s": ("s", "sec", "secs", "second", "seconds"),
    "ms": ("ms", "msec", "millis", "milliseconds"),
    "us": ("us", "µs", "μs", "micros", "microseconds"),
    "ns": ("ns", "nanos", "nanoseconds"),
}
_UNIT_OF_SPELLING = {each: unit for unit, spellings in _SPELLINGS.items() for each in spellings}
_BRACKETS = re.compile(r"[(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]")
_BARE_UNIT = re.compile(r"[ _]+(?:in |/ ?)?([^\s_]+/\S+)$|(?: in | ?/ ?)(\w+)$")


def canonical_unit(text: str) -> str:
    """A unit's usual spelling, or the text itself if it is not known."""
    plain = re.sub(r"[\s^*·()]", "", text.lower()).replace("²", "2")
    return _UNIT_OF_SPELLING.get(plain, text.strip())


def is_unit(cell: str) -> bool:
    return canonical_unit(cell.strip("[]")) in _SPELLINGS


def with_unit(header: str, unit: str | None) -> str:
    """The header with this unit, unless it has one."""
    if not unit or unit == "-" or not header or words_and_unit(header)[1]:
        return header
    return f"{header} {unit}" if _BRACKETS.fullmatch(unit) else f"{header} ({unit})"


def words_and_unit(header: str) -> tuple[list[str], str | None]:
    """`wristAcc_X (g)` gives wrist, acc and x, and the unit g."""
    header = unicodedata.normalize("NFKC", header)
    bracketed = _BRACKETS.search(header)
    if not bracketed and (bare := _BARE_UNIT.search(header)) and is_unit(bare[1] or bare[2]):
        return words_and_unit(header[: bare.start()])[0], canonical_unit(bare[1] or bare[2])
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|[XYZ]\b)", " ", _BRACKETS.sub(" ", header))
    words = re.findall(r"[^\W_]+", name.lower())
    if bracketed:
        return words, canonical_unit(bracketed[1]) or None
    if len(words) > 1 and words[-1] != "t" and words[-1] in _UNIT_OF_SPELLING:
        return words[:-1], _UNIT_OF_SPELLING[words[-1]]
    return words, None


def kind_and_device(words: Sequence[str]) -> tuple[Kind | None, str]:
    """The sensor that some words name, if any; the words left over name the device."""
    naming = [word for word in words if word in _KIND_OF_WORD]
    if {"with", "including"}.intersection(words) and len(naming) > 1:
        return kind_and_device([w for w in words if w not in {"with", "including", "gravity"}])
    if {"without", "no"}.intersection(words) and "gravity" in words:
        return kind_and_device(
            ["linear", *(w for w in words if w not in {"without", "no", "gravity"})]
        )
    sensor = "gravity" if "gravity" in naming else max(naming, key=len, default=None)
    kind = _KIND_OF_WORD.get(sensor or "")
    if sensor == "a" and len(words) > 2:
        kind = sensor = None
    # Without "rate", a rotation is an angle.
    if sensor == "rotation" and "rate" not in words:
        kind = sensor = None
    rest = [word for word in words if word != sensor and word not in _FILLERS]
    if kind is Kind.ACCELERATION and _WITHOUT_GRAVITY.intersection(rest):
        kind, rest = Kind.LINEAR_ACCELERATION, [w for w in rest if w not in _WITHOUT_GRAVITY]
    return kind, "_".join(rest)


@dataclass(frozen=True)
class SensorColumns:
    kind: Kind
    device: str
    unit: str | None
    #: The positions of x, y and z.
    positions: tuple[int, ...]


@dataclass(frozen=True)
class Layout:
    sensors: list[SensorColumns]
    time: int | None
    time_unit: str | None
    #: A column of dates beside one of times.
    date: int | None


def _axis_and_rest(words: list[str]) -> tuple[str, list[str]] | None:
    if words and words[-1][-1] in _AXES and words[-1][:-1] in {*_KIND_OF_WORD, "g"}:
        joined = words[-1]
        words = [*words[:-1], "gyr" if joined[:-1] == "g" else joined[:-1], joined[-1]]
    axes = [word for word in words if word in _AXES]
    return (axes[0], [word for word in words if word not in _AXES]) if len(axes) == 1 else None


def time_and_date(headers: Sequence[str]) -> tuple[int | None, int | None]:
    """The position of the times, and of dates if they stand apart."""
    names = [words_and_unit(header)[0] for header in headers]
    ranks = {}
    for position, words in enumerate(names):
        naming = [rank for rank, word in enumerate(_TIME_WORDS) if word in words]
        if naming and _TIME_FILLERS.union(_TIME_WORDS).issuperset(words) and words[0] != "start":
            ranks[position] = max(naming) if "elapsed" in words else min(naming)
        elif len(words) == 1 and canonical_unit(words[0]) in TICKS_PER_SECOND:
            ranks[position] = len(_TIME_WORDS)
    date = names.index(["date"]) if ["date"] in names else None
    return (min(ranks, key=ranks.__getitem__), date) if ranks else (date, None)


def time_unit_of(header: str) -> str | None:
    words, unit = words_and_unit(header)
    named = (each for each in (unit, *map(canonical_unit, words)) if each in TICKS_PER_SECOND)
    return next(named, None)


def is_sensor_header(headers: Sequence[str]) -> bool:
    return sum(_axis_and_rest(words_and_unit(header)[0]) is not None for header in headers) >= 2


def find_layout(headers: Sequence[str], place: str, named_kind: Kind | None = None) -> Layout:
    """Which columns hold what. Plain x, y and z are `named_kind`, or else acceleration."""
    groups: dict[tuple[Kind, str], dict[str, tuple[int, str | None]]] = {}
    for position, header in enumerate(headers):
        words, unit = words_and_unit(header)
        if not (split := _axis_and_rest(words)):
            continue
        axis, (kind, device) = split[0], kind_and_device(split[1])
        if kind is None and not device:
            kind = (
                Kind.ANGULAR_RATE if unit in {"rad/s", "deg/s"} else named_kind or Kind.ACCELERATION
            )
        if kind is not None:
            if axis in groups.setdefault((kind, device), {}):
                raise HarkenError(
                    f"{place}: the column {header!r} is there twice. Rename one, or pass --columns."
                )
            groups[kind, device][axis] = (position, unit)
    if not groups:
        raise HarkenError(
            f"{place}: no sensor columns among {listed(headers)}. Name them as in "
            '"time,acc_x (m/s^2),acc_y (m/s^2),acc_z (m/s^2)", in the file or with --columns.'
        )
    sensors = [_sensor(*key, axes, headers, place) for key, axes in groups.items()]
    time, date = time_and_date(headers)
    return Layout(sensors, time, None if time is None else time_unit_of(headers[time]), date)


def _sensor(
    kind: Kind,
    device: str,
    axes: dict[str, tuple[int, str | None]],
    headers: Sequence[str],
    place: str,
) -> SensorColumns:
    present = listed(headers[position] for position, _ in axes.values())
    if missing := [axis for axis in _AXES if axis not in axes]:
        raise HarkenError(
            f"{place}: the {' and '.join(missing)} column of "
            f"{kind.name.lower().replace('_', ' ')} is missing beside {present}. All three axes "
            "are needed."
        )
    units = {unit for _, unit in axes.values() if unit}
    if len(units) > 1:
        raise HarkenError(f"{place}: {present} are in different units. Convert them to one.")
    return SensorColumns(
        kind, device, min(units, default=None), tuple(axes[axis][0] for axis in _AXES)
    )
