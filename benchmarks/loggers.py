"""Speed and peak memory of reading generated logger files at 100 Hz, each in a new process.

python benchmarks/loggers.py [HOURS...]      168 hours need 3.5 GB of temporary space
"""

import struct
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from long_files import MEASURE
from printing import header, row

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import logger_files as files

RATE_HZ = 100
READ = """
import sys
from pathlib import Path
from harken.readers.loggers import read_logger
from harken.readers.options import ReadOptions
assert len(read_logger(Path(sys.argv[1]), ReadOptions())[0].signal) == int(sys.argv[2])
"""


def write_cwa(path, hours, axes=3):
    hour = files.cwa_blocks(files.counts(3600 * RATE_HZ, axes), packed=axes == 3)
    block_s = 3600 / len(hour)
    with path.open("wb") as file:
        file.write(files.cwa_header())
        for number in range(hours * len(hour)):
            block = bytearray(hour[number % len(hour)])
            stamp = files.cwa_stamp(files.START_S + number * block_s + 1e-3)
            row_of_stamp = -round((number * block_s + 1e-3) % 1 * RATE_HZ)
            struct.pack_into("<HIII", block, 4, 0x8000, 7, number, stamp)
            struct.pack_into("<h", block, 26, row_of_stamp)
            block[22] = number == 0
            file.write(files.cwa_sealed(block))


def write_gt3x(path, hours, packed=False):
    hour = files.gt3x_seconds(files.counts(3600 * RATE_HZ) // 8, packed=packed, rate_hz=RATE_HZ)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("info.txt", files.gt3x_info(Sample_Rate=RATE_HZ))
        with archive.open("log.bin", "w", force_zip64=True) as log:
            for second in range(3600 * hours):
                record = hour[second % 3600]
                log.write(files.gt3x_record(record[1], files.START_S + second, record[8:-1]))


def write_bin(path, hours):
    hour = [files.geneactiv_digits(files.counts(300, seed=seed)) for seed in range(1200)]
    with path.open("w", newline="\r\n") as file:
        file.write(files.geneactiv_header(1200 * hours, "100"))
        for page in range(1200 * hours):
            file.write(
                files.geneactiv_page(page, files.START_S + 3 * page, hour[page % 1200], "100")
            )


WRITERS = {
    "AX3.cwa": write_cwa,
    "AX6.cwa": lambda path, hours: write_cwa(path, hours, axes=6),
    "12-bit.gt3x": lambda path, hours: write_gt3x(path, hours, packed=True),
    "16-bit.gt3x": write_gt3x,
    "GENEActiv.bin": write_bin,
}

if __name__ == "__main__":
    columns = ["File", "Hours", "MB", "Time, s", "Million samples a second", "Peak memory, MB"]
    header("Reading logger files", columns)
    for name, write in WRITERS.items():
        for hours in map(int, sys.argv[1:] or (24, 168)):
            with tempfile.TemporaryDirectory() as folder:
                path, samples = Path(folder, name), 3600 * RATE_HZ * hours
                write(path, hours)
                command = [sys.executable, "-c", MEASURE, sys.executable, "-c", READ]
                output = subprocess.check_output([*command, path, str(samples)])
                seconds, peak_kib = map(float, output.split())
                speed, peak_mb = f"{samples / seconds / 1e6:.1f}", f"{peak_kib * 1024 / 1e6:.0f}"
                size_mb = f"{path.stat().st_size / 1e6:,.0f}"
                row(name, hours, size_mb, f"{seconds:.2f}", speed, peak_mb)
