"""The second sensor of an ActiGraph GT9X Link, whose records a schema in the log describes."""

import struct
from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats
from harken.data.units import Kind
from harken.readers.loggers.actigraph_log import Records, packed_float
from harken.readers.loggers.blocks import Blocks

_SCHEMA_HEAD = struct.Struct("<HHH")
_COLUMN = struct.Struct("<BBBI16s")
_BIG_ENDIAN, _SIGNED = 1, 2
_ID_BYTES = 2
_LABELS = {
    Kind.ACCELERATION: "accelerometer",
    Kind.ANGULAR_RATE: "gyroscope",
    Kind.MAGNETIC_FIELD: "magnetometer",
}
#: The sensor gives about 100 samples in each second's record.
_MOST_SAMPLES = 256


@dataclass(frozen=True)
class Schema:
    identifier: int
    row: np.dtype[np.void]
    #: The field and the counts per unit of each sensor's x, y and z.
    sensors: dict[Kind, list[tuple[str, float]]]

    @staticmethod
    def of(payload: bytes) -> "Schema | None":
        """None unless it describes three axes of a known sensor, in whole bytes."""
        if len(payload) < _SCHEMA_HEAD.size:
            return None
        identifier, count, _ = _SCHEMA_HEAD.unpack_from(payload)
        described = payload[_SCHEMA_HEAD.size :][: count * _COLUMN.size]
        if len(described) < count * _COLUMN.size:
            return None
        formats: list[str] = []
        columns = {}
        for flags, _, bits, scale, label in _COLUMN.iter_unpack(described):
            if bits not in {8, 16, 32}:
                return None
            if 1e-3 < (counts_per_unit := packed_float(scale)) < 1e9:
                name = label.decode("latin-1").strip(" \0").lower()
                columns[name] = (f"f{len(formats)}", counts_per_unit)
            order, sign = ">" if flags & _BIG_ENDIAN else "<", "i" if flags & _SIGNED else "u"
            formats.append(f"{order}{sign}{bits // 8}")
        sensors = {
            kind: [columns[f"{label} {axis}"] for axis in "xyz"]
            for kind, label in _LABELS.items()
            if all(f"{label} {axis}" in columns for axis in "xyz")
        }
        return Schema(identifier, np.dtype(",".join(formats)), sensors) if sensors else None

    def blocks(self, records: Records) -> Blocks:
        """The records that fit. Each holds a second, in however many samples it brought."""
        counts, spare = np.divmod(records.heads["size"].astype(int) - _ID_BYTES, self.row.itemsize)
        fits = (counts > 0) & (counts <= _MOST_SAMPLES) & (spare == 0)
        fits[fits] = records[fits].payloads(_ID_BYTES).view("<u2")[:, 0] == self.identifier
        records, counts = records[fits], counts[fits]
        rows = np.zeros((len(counts), counts.max(initial=0)), self.row)
        for count in np.unique(counts).tolist():
            payloads = records[counts == count].payloads(_ID_BYTES + count * self.row.itemsize)
            rows[counts == count, :count] = payloads[:, _ID_BYTES:].view(self.row)
        values: dict[Kind, Floats] = {
            kind: np.stack([rows[name] / scale for name, scale in axes], axis=2, dtype=np.float32)
            for kind, axes in self.sensors.items()
        }
        return Blocks(records.heads["time_s"].astype(np.float64), 1 / counts, counts, values)
