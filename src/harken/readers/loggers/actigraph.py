"""ActiGraph files (.gt3x): a zip archive of info.txt, and log.bin or the older activity.bin.

The layouts are those of the maker's GT3X-File-Format and NHANES-GT3X-File-Format.
"""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from harken.data.arrays import Floats, Integers, Seconds
from harken.data.errors import HarkenError
from harken.data.units import Kind
from harken.readers.limits import opened_zip
from harken.readers.loggers.actigraph_imu import Schema
from harken.readers.loggers.actigraph_log import RecordFinder, Records, packed_float
from harken.readers.loggers.batches import Bytes, batches_of
from harken.readers.loggers.blocks import BlockCollector, Blocks, left_out
from harken.readers.loggers.fields import number_in, settings_in, twelve_bits, utc_offset_in
from harken.readers.options import ReadOptions
from harken.readers.sensor_table import RawStream

_ACTIVITY, _PARAMETERS, _SENSOR_SCHEMA, _SENSOR_DATA, _ACTIVITY2 = 0, 21, 24, 25, 26
_EPOCHS = (9, 12, 15, 16)
#: Address space 0, identifier 55.
_SCALE_KEY = 55 << 16
_COUNTS_PER_G = {"NEO": 341.0, "CLE": 341.0, "MRA": 341.0, "MOS": 256.0, "TAS": 256.0}
#: Two samples of three 12-bit numbers.
_PAIR_BYTES = 9
_LONGEST_TEXT_BYTES = 2**16
#: Dates are counted in tenths of a microsecond from the year 1.
_YEAR_1_TO_1970_S = 62_135_596_800
_AGAIN = "Download it from the logger again."


def read_gt3x(path: Path, options: ReadOptions) -> list[RawStream]:
    with opened_zip(path) as archive:
        names = archive.namelist()
        member = next((name for name in ("log.bin", "activity.bin") if name in names), None)
        if "info.txt" not in names or member is None:
            raise HarkenError(
                f"{path}: an ActiGraph file holds info.txt, and log.bin or activity.bin, and this "
                f"one does not. {_AGAIN}"
            )
        reader = _Reader(str(path), settings_in(_text(archive, "info.txt")), options)
        if "calibration.json" in names and re.search(
            rb'"isCalibrated"\s*:\s*"?false', _text(archive, "calibration.json"), re.IGNORECASE
        ):
            reader.doubts.append(
                "The logger's factory calibration is not applied, so its values are less exact. "
                "To have it applied, export the raw data as CSV."
            )
        with archive.open(member) as file:
            size_bytes = archive.getinfo(member).file_size
            if member == "log.bin":
                return reader.read_log(batches_of(file, size_bytes, str(path)))
            unit_bytes = reader.rate_hz * _PAIR_BYTES
            return reader.read_activity(batches_of(file, size_bytes, str(path), unit_bytes))


def _text(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as file:
        return file.read(_LONGEST_TEXT_BYTES)


class _Reader:
    def __init__(self, place: str, info: dict[str, str], options: ReadOptions) -> None:
        rate_hz = number_in(info.get("sample rate"))
        if not (1 <= rate_hz <= 4096 and rate_hz.is_integer()):
            raise HarkenError(f"{place}: its info.txt has no usable sample rate. {_AGAIN}")
        self._place, self._info, self.rate_hz = place, info, int(rate_hz)
        model = info.get("serial number", "")[:3]
        # The maker's notes say that this one firmware turned the axes a quarter about z.
        self._turned = (model, info.get("firmware")) == ("MOS", "1.6.0")
        self._counts_per_g = _COUNTS_PER_G.get(model, math.nan)
        self._prefer_scale(number_in(info.get("acceleration scale")))
        utc_offset = utc_offset_in(info.get("timezone"))
        self._main = BlockCollector(place, options, utc_offset)
        # The second sensor has axes of its own, so it must not pass for the first one's gyroscope.
        self._imu = BlockCollector(place, options, utc_offset, device="imu")
        self._schema: Schema | None = None
        self._misfits = self._unread = 0
        self.doubts: list[str] = []

    def _prefer_scale(self, counts_per_g: float) -> None:
        if 1 <= counts_per_g <= 2**15:
            self._counts_per_g = counts_per_g

    def _date_s(self, name: str) -> float:
        """NaN if it is not set."""
        date_s = round(number_in(self._info.get(name)) / 1e7 - _YEAR_1_TO_1970_S, 3)
        return date_s if 0 < date_s < 2**32 else math.nan

    def read_activity(self, batches: Iterable[bytes]) -> list[RawStream]:
        """The older layout: samples alone, evenly spaced from the start."""
        if math.isnan(start_s := self._date_s("start date")):
            raise HarkenError(f"{self._place}: its info.txt has no usable start date. {_AGAIN}")
        for batch in batches:
            count = 2 * len(batch) // _PAIR_BYTES
            counts = np.minimum(count - np.arange(0, count, self.rate_hz), self.rate_hz)
            padded = np.zeros((1, _PAIR_BYTES * (len(counts) * self.rate_hz // 2 + 1)), np.uint8)
            padded[0, : len(batch)] = np.frombuffer(batch, np.uint8)
            values = _unpacked(padded, len(counts) * self.rate_hz).reshape(-1, self.rate_hz, 3)
            self._add_seconds(start_s + np.arange(len(counts), dtype=np.float64), counts, values)
            start_s += len(counts)
        return self._finish()

    def read_log(self, batches: Iterable[bytes]) -> list[RawStream]:
        finder, has_epochs = RecordFinder(self._place), False
        for records in finder.records(batches):
            has_epochs |= len(records.of_type(*_EPOCHS)) > 0
            if parameters := records.of_type(_PARAMETERS):
                self._read_parameters(parameters.first_payload())
            self._read_samples(records.of_type(_ACTIVITY, _ACTIVITY2))
            self._read_imu(records)
        self.doubts += left_out(finder.damaged_bytes, "bytes of damaged records")
        self.doubts += left_out(self._misfits, f"records that are no second at {self.rate_hz} Hz")
        self.doubts += left_out(self._unread, "records of a second sensor in an unknown layout")
        if not (self._main.count or self._imu.count or self._misfits or finder.damaged_bytes):
            held = "activity counts, not" if has_epochs else "no documented record of"
            raise HarkenError(
                f"{self._place}: it holds {held} raw acceleration. Activity counts cannot be used; "
                "record with raw data turned on, or export the raw data as CSV."
            )
        return self._finish()

    def _read_parameters(self, payload: bytes) -> None:
        pairs = np.frombuffer(payload, "<u4", len(payload) // 8 * 2).reshape(-1, 2)
        self._prefer_scale(packed_float(dict(pairs.tolist()).get(_SCALE_KEY, 0)))

    def _read_samples(self, records: Records) -> None:
        types, sizes = records.heads["type"], records.heads["size"]
        packed_bytes, plain_bytes = (_PAIR_BYTES * self.rate_hz + 1) // 2, 6 * self.rate_hz
        packed = (types == _ACTIVITY) & (sizes == packed_bytes)
        plain = (types == _ACTIVITY2) & (sizes == plain_bytes)
        whole = packed | plain
        # A payload of one byte marks a USB connection.
        self._misfits += int((~whole & (sizes > 1)).sum())
        values = np.empty((whole.sum(), self.rate_hz, 3), np.int16)
        payloads = np.pad(
            records[packed].payloads(packed_bytes), [(0, 0), (0, self.rate_hz % 2 * 4)]
        )
        values[packed[whole]] = _unpacked(payloads, self.rate_hz)
        payloads = records[plain].payloads(plain_bytes)
        values[plain[whole]] = payloads.view("<i2").reshape(-1, self.rate_hz, 3)
        start_s = records.heads["time_s"][whole].astype(np.float64)
        self._add_seconds(start_s, np.full(len(values), self.rate_hz), values)

    def _add_seconds(self, start_s: Seconds, counts: Integers, values: Integers) -> None:
        # A logger that is not measuring may write zeros.
        if not (measured := values.any(axis=(1, 2))).any():
            return
        if math.isnan(self._counts_per_g):
            raise HarkenError(
                f"{self._place}: it does not say how many counts make 1 g, and its model is "
                "unknown. Export the raw data as CSV."
            )
        kept = slice(None) if measured.all() else measured
        values_g: Floats = values[kept] / np.float32(self._counts_per_g)
        if self._turned:
            values_g = values_g[..., [1, 0, 2]] * np.array([1, -1, 1], np.float32)
        step_s = np.full(len(values_g), 1 / self.rate_hz)
        self._main.add(Blocks(start_s[kept], step_s, counts[kept], {Kind.ACCELERATION: values_g}))

    def _read_imu(self, records: Records) -> None:
        if self._schema is None and (schemas := records.of_type(_SENSOR_SCHEMA)):
            self._schema = Schema.of(schemas.first_payload())
        readings = records.of_type(_SENSOR_DATA)
        self._unread += len(readings)
        if self._schema and readings:
            blocks = self._schema.blocks(readings)
            self._imu.add(blocks)
            self._unread -= len(blocks.counts)

    def _finish(self) -> list[RawStream]:
        main = self._main
        if self._imu.count and not main.count:
            return self._imu.finish(self.doubts)
        start_s = np.fmin(self._date_s("start date"), main.first_s)
        end_s = np.fmax(self._date_s("last sample time"), main.last_s + 1 / self.rate_hz)
        missing = round((end_s - start_s) * self.rate_hz) - main.count if main.count else 0
        if missing >= self.rate_hz:
            self.doubts.append(
                f"{missing / self.rate_hz:,.0f} s ({missing:,} samples) have no measurements, as "
                "in idle sleep, when the logger lies still. That time is left empty, not filled."
            )
        return main.finish(self.doubts) + (self._imu.finish(self.doubts) if self._imu.count else [])


def _unpacked(payloads: Bytes, samples: int) -> Integers:
    """x, y and z from rows of 12-bit y, x and z, shape (rows, samples, 3)."""
    pairs = payloads.reshape(-1, _PAIR_BYTES)
    numbers = np.stack([twelve_bits(pairs, position) for position in (1, 0, 2, 4, 3, 5)], axis=1)
    return numbers.reshape(len(payloads), payloads.shape[1] // _PAIR_BYTES * 2, 3)[:, :samples]
