"""Time and peak memory of `harken predict` as a whole process, on simulated 100 Hz CSV files.

python benchmarks/long_files.py [HOURS...]      240 hours need 5 GB of temporary space
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl
from printing import header, row

from harken.datasets.simulation import simulate, to_table
from harken.report.wording import duration

MINUTE = (("walking", 25), ("stand_to_sit", 3), ("sitting", 29), ("sit_to_stand", 3))

# Linux counts a parent's memory into its child's peak, so a small process starts the command.
MEASURE = """
import resource, subprocess, sys, time
start_s = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start_s, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def write_file(path, minutes):
    hour = to_table(simulate(MINUTE * min(minutes, 60), rate_hz=100).recording)
    with path.open("wb") as file:
        for number in range(max(minutes // 60, 1)):
            later = hour.with_columns(pl.col("time") + 3600 * number)
            later.write_csv(file, include_header=number == 0, float_precision=3)


def measure(*arguments):
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "harken", *arguments]
    seconds, peak_kib = map(float, subprocess.check_output(command).split())
    return f"{seconds:.2f}", f"{peak_kib * 1024 / 1e6:.0f}"


if __name__ == "__main__":
    header("harken predict waist", ["Recording", "File, MB", "Time, s", "Peak memory, MB"])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.csv")
        write_file(path, 1)
        measure("predict", "waist", path)  # The first run after installing also compiles.
        for minutes in (1, *(60 * int(hours) for hours in sys.argv[1:] or (24, 240))):
            write_file(path, minutes)
            size_mb = f"{path.stat().st_size / 1e6:,.1f}"
            row(duration(60 * minutes), size_mb, *measure("predict", "waist", path))
