"""What apps and loggers leave unsaid in their tables, put into the words of `columns`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from harken.readers.columns import with_unit, words_and_unit
from harken.readers.tables import Table

#: The one sensor that each of Sensor Logger's files holds as x, y and z.
SENSOR_LOGGER_FILES = {
    "totalacceleration": "acc_{} (m/s^2)",
    "accelerometer": "linear_acc_{} (m/s^2)",
    "accelerometeruncalibrated": "acc_{}",
    "gravity": "gravity_{} (m/s^2)",
    "gyroscope": "gyr_{} (rad/s)",
    "gyroscopeuncalibrated": "gyr_{} (rad/s)",
    "magnetometer": "mag_{} (uT)",
}
_APPLE_WATCH = {
    r"acceleration([xyz])": r"wrist_acc_\1",
    r"gravity([xyz])": r"wrist_gravity_\1",
    r"rotationRate([xyz])": r"wrist_gyr_\1 (rad/s)",
}
_PHYSICS_TOOLBOX = {
    r"gF([xyz])": r"acc_\1 (g)",
    r"a([xyz])": r"linear_acc_\1 (m/s^2)",
    r"w([xyz])": r"gyr_\1 (rad/s)",
    r"B([xyz])": r"mag_\1 (uT)",
}
_XSENS = {r"Acc_([xyz])": r"acc_\1 (m/s^2)", r"FreeAcc_([xyz])": r"linear_acc_\1 (m/s^2)"}
_XSENS_DOT = _XSENS | {r"Gyr_([xyz])": r"gyr_\1 (deg/s)", "SampleTimeFine": "time (us)"}
_XSENS_MT = _XSENS | {r"Gyr_([xyz])": r"gyr_\1 (rad/s)"}
_SHIMMER_COLUMN = re.compile(
    r"(?i)(?P<device>.*?)_?(?:(?P<time>Timestamp)\w*?|(?P<sensor>Accel_LN|Accel_WR|Gyro|Mag)_"
    r"(?P<axis>[XYZ]))_(?P<raw>UN)?CAL"
)
_METAWEAR_FILE = re.compile(r"_([0-9A-F]{12})_([A-Za-z ]+)(?:_|$)")
_LOW_NOISE = (
    "Read from the low-noise accelerometer, which stops at about 2 g. For falls, pick the "
    "wide-range one with --columns."
)


@dataclass(frozen=True)
class Export:
    headers: list[str]
    #: A device stops when it likes, so rows that are not whole are left out and not refused.
    from_device: bool = True
    #: After this time its counter starts over.
    period_s: float | None = None
    doubts: tuple[str, ...] = ()


def export_of(table: Table, file_name: str) -> Export:
    headers = table.headers
    names = {"".join(words_and_unit(header)[0]) for header in headers}
    if "secondselapsed" in names:
        return Export(_renamed(headers, _sensor_logger(file_name, names)))
    if not names.isdisjoint({"gfx", "at", "atotal"}) or names == {"time", "wx", "wy", "wz"}:
        return Export(_renamed(headers, _PHYSICS_TOOLBOX))
    if "packetcounter" in names:
        # Their larger trackers' files start with comments, and count time in other ticks.
        is_dot = "sampletimefine" in names and not "".join(table.preamble).startswith("//")
        return Export(_renamed(headers, _XSENS_DOT if is_dot else _XSENS_MT), period_s=2**32 / 1e6)
    if any((found := _SHIMMER_COLUMN.match(each)) and found["sensor"] for each in headers):
        return _shimmer(headers)
    if "xaxis" in names and (named := _METAWEAR_FILE.search(file_name)):
        return Export([re.sub(r"^(?=.-axis)", f"{named[2]} ", each) for each in headers])
    is_phyphox = headers[0] == "Time (s)" and all("(" in each for each in headers)
    return Export(headers, from_device=is_phyphox)


def device_in_name(file_name: str) -> str | None:
    """Where a file's name holds much besides the device, as MetaWear's does."""
    named = _METAWEAR_FILE.search(file_name)
    return named[1].lower() if named else None


def _renamed(headers: Sequence[str], names: Mapping[str, str]) -> list[str]:
    """A unit that the file states outranks the app's usual one."""

    def renamed(header: str) -> str:
        bare, unit = re.sub(r" *[(\[].*", "", header), words_and_unit(header)[1]
        for pattern, name in names.items():
            if found := re.fullmatch(pattern, bare, re.IGNORECASE):
                new = found.expand(name)
                return with_unit(new.partition(" ")[0], unit or words_and_unit(new)[1])
        return header

    return list(map(renamed, headers))


def _sensor_logger(file_name: str, names: set[str]) -> dict[str, str]:
    if "rotationratex" in names:
        return _APPLE_WATCH
    words = [each for each in SENSOR_LOGGER_FILES if each in file_name.lower()]
    return {"([xyz])": SENSOR_LOGGER_FILES[max(words, key=len)].format(r"\1")} if words else {}


def _shimmer(headers: Sequence[str]) -> Export:
    """Calibrated columns outrank raw ones, and the low-noise accelerometer the other."""
    columns = [(_SHIMMER_COLUMN.match(header), header) for header in headers]
    sensors = [found for found, _ in columns if found and found["sensor"]]
    calibrated = any(not found["raw"] for found in sensors)
    kinds = {found["sensor"].lower() for found in sensors}
    both, several = kinds >= {"accel_ln", "accel_wr"}, len({s["device"] for s in sensors}) > 1

    def renamed(found: re.Match[str] | None, header: str) -> str:
        if not found or (found["raw"] and calibrated):
            return ""
        unit = words_and_unit(header)[1]
        if found["time"]:
            return with_unit("unix time" if "unix" in header.lower() else "time", unit)
        if both and found["sensor"].lower() == "accel_wr":
            return ""
        sensor = found["sensor"].partition("_")[0]
        name = f"{found['device'] * several} {sensor} {found['axis']}".strip()
        return with_unit(name, "raw counts" if found["raw"] else unit)

    return Export([renamed(*each) for each in columns], doubts=(_LOW_NOISE,) * both)
