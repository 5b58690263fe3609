"""Files in the layouts of Axivity, ActiGraph and GENEActiv loggers, written sample by sample."""

import io
import math
import struct
import zipfile
from datetime import UTC, datetime

import numpy as np

START_S = int(datetime(2024, 2, 28, 23, 59, 50, tzinfo=UTC).timestamp())
GAINS, OFFSETS = (25875, 25734, 25538), (439, -662, -3056)


def counts(length, axes=3, seed=0):
    """Readings of a logger that is shaken with z up, at 256 counts a g."""
    noise = np.random.default_rng(seed).integers(-60, 60, (length, axes))
    return noise + np.resize([0, 0, 256], axes)


def cwa_header(session=7, gyroscope=0xFF):
    header = bytearray(b"MD\xfc\x03".ljust(1024, b"\xff"))
    struct.pack_into("<I", header, 7, session)
    header[35] = gyroscope
    return bytes(header)


def cwa_stamp(time_s):
    at = datetime.fromtimestamp(int(time_s), UTC)
    date = (at.year - 2000) << 26 | at.month << 22 | at.day << 17
    return date | at.hour << 12 | at.minute << 6 | at.second


def cwa_packed(values):
    exponent = sum(np.abs(values).max(axis=1) >= 512 << each for each in range(3))
    x, y, z = (values >> exponent[:, None] & 1023).T
    return (x | y << 10 | z << 20 | exponent << 30).astype("<u4").tobytes()


def cwa_sealed(block):
    """The block with a right checksum."""
    return block[:510] + struct.pack("<H", -int(np.frombuffer(block[:510], "<u2").sum()) % 2**16)


def cwa_blocks(
    values,
    *,
    packed=False,
    start_s=START_S,
    rate_hz=100,
    true_hz=None,
    fractional=True,
    session=7,
    sequence=0,
    scales=0,
):
    true_hz, axes = true_hz or rate_hz, values.shape[1]
    capacity = 120 if packed else 240 // axes
    blocks = []
    for number, first in enumerate(range(0, len(values), capacity)):
        part = values[first : first + capacity]
        if fractional:
            # The time is taken when the sensor's buffer of 25 samples is emptied.
            row = math.ceil((first + len(part)) / 25) * 25
            stamp_s = start_s + row / true_hz
            ticks = int(stamp_s % 1 * 2**15)
            fraction, row = 0x8000 | ticks, row - (ticks * int(rate_hz) >> 15)
        else:
            stamp_s = int(start_s + (first + len(part)) / true_hz)
            fraction, row = 1234, round((stamp_s - start_s) * true_hz)
        head = struct.pack(
            "<2sHHIIIHHBBBBhH",
            *(b"AX", 508, fraction, session, sequence + number, cwa_stamp(stamp_s), scales | 300),
            *(260, number == 0, 190, 64 + 15 - round(math.log2(3200 / rate_hz))),
            *(axes << 4 | (0 if packed else 2), row - first, len(part)),
        )
        data = cwa_packed(part) if packed else part.astype("<i2").tobytes()
        blocks.append(cwa_sealed(head + data.ljust(480, b"\0")))
    return blocks


def cwa(blocks, **header):
    return cwa_header(**header) + b"".join(blocks)


def gt3x_record(kind, time_s, payload):
    record = struct.pack("<BBIH", 0x1E, kind, time_s, len(payload)) + payload
    return record + bytes([np.bitwise_xor.reduce(np.frombuffer(record, np.uint8)) ^ 0xFF])


def gt3x_packed(values):
    digits = "".join(f"{number & 0xFFF:03x}" for number in values[:, [1, 0, 2]].ravel().tolist())
    return bytes.fromhex(digits + "0" * (len(digits) % 2))


def gt3x_seconds(values, *, packed=False, rate_hz=30, start_s=START_S):
    return [
        gt3x_record(0, start_s + number, gt3x_packed(second))
        if packed
        else gt3x_record(26, start_s + number, second.astype("<i2").tobytes())
        for number, second in enumerate(values.reshape(-1, rate_hz, 3))
    ]


def gt3x_float(number):
    fraction, exponent = math.frexp(number)
    return exponent << 24 | int(fraction * 2**23)


def gt3x_imu(seconds, start_s=START_S):
    """A schema and its records, from arrays of acceleration, temperature and angular rate."""
    columns = [
        *((f"Accelerometer {axis}", 2048) for axis in "XYZ"),
        ("Temperature", 333.87),
        *((f"Gyroscope {axis}", 16.384) for axis in "XYZ"),
    ]
    schema = struct.pack("<HHH", 1, len(columns), 0) + b"".join(
        struct.pack("<BBBI16s", 3, 16 * number, 16, gt3x_float(scale), label.ljust(16).encode())
        for number, (label, scale) in enumerate(columns)
    )
    return [gt3x_record(24, start_s, schema)] + [
        gt3x_record(25, start_s + number, b"\1\0" + second.astype(">i2").tobytes())
        for number, second in enumerate(seconds)
    ]


def ticks(time_s):
    return (time_s + 62_135_596_800) * 10**7


def gt3x_info(**changes):
    info = {"Serial_Number": "MOS2E1", "Sample_Rate": 30, "Start_Date": ticks(START_S)} | changes
    return "".join(f"{name.replace('_', ' ')}: {value}\r\n" for name, value in info.items())


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def gt3x(records, **info):
    return zipped({"log.bin": b"".join(records), "info.txt": gt3x_info(**info)})


def geneactiv_header(pages, rate="85.7", zone="GMT +01:00"):
    calibration = "".join(
        f"{axis} gain:{gain}\n{axis} offset:{offset}\n"
        for axis, gain, offset in zip("xyz", GAINS, OFFSETS, strict=True)
    )
    return (
        "Device Identity\nDevice Unique Serial Code:012345\nDevice Type:GENEActiv   \n\n"
        f"Configuration Info\nMeasurement Frequency:{rate} Hz\nTime Zone:{zone}\n\n"
        "Subject Info\nSubject Code:\0\0\0\n\n"
        f"Calibration Data\n{calibration}Volts:300\nLux:800\n\n"
        f"Memory Status\nNumber of Pages:{pages}\n\n"
    )


def geneactiv_digits(values):
    return "".join(
        f"{x & 0xFFF:03X}{y & 0xFFF:03X}{z & 0xFFF:03X}006" for x, y, z in values.tolist()
    )


def geneactiv_page(number, time_s, digits, rate="85.7"):
    at = datetime.fromtimestamp(time_s, UTC)
    return (
        f"Recorded Data\nDevice Unique Serial Code:012345\nSequence Number:{number}\n"
        f"Page Time:{at:%Y-%m-%d %H:%M:%S}:{at.microsecond // 1000:03}\nUnassigned:\n"
        "Temperature:21.5\nBattery voltage:4.1493\nDevice Status:Recording\n"
        f"Measurement Frequency:{rate}\n{digits}\n"
    )


def geneactiv_pages(values, *, rate="85.7", page_s=3.5, start_s=START_S, sequence=0):
    return [
        geneactiv_page(sequence + number, start_s + number * page_s, geneactiv_digits(page), rate)
        for number, page in enumerate(values.reshape(-1, 300, 3))
    ]


def geneactiv(pages, newline="\r\n", **header):
    return (geneactiv_header(len(pages), **header) + "".join(pages)).replace("\n", newline).encode()
