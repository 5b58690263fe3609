"""Every command, reader, method and page, on an input and on one ten times as large.

python benchmarks/scaling.py [INPUT...]      such as csv, people or pages

Each job is a whole process. It takes about 45 minutes, and 4 GB of temporary space.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import dashboard
import large_inputs
from printing import header, row

# Linux counts a parent's memory into its child's peak, so a small process starts the job.
MEASURE = """
import resource, subprocess, sys, time
start_s = time.perf_counter()
done = subprocess.run(sys.argv[1:], capture_output=True, text=True)
assert not done.returncode, done.stderr
print(time.perf_counter() - start_s, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def trained(data, method, settings, recording):
    """With two epochs, as the time of one is what scales."""
    fixed = "".join(f" --set {each}" for each in settings.split())
    return {
        f"train {data} --method {method} -o {method}.harken{fixed}": None,
        f"predict {method}.harken {recording}": None,
    }


#: For each input: its sizes in words, and each command with its twin in Python.
JOBS = {
    "csv": (
        "17 h / a week at 100 Hz",
        {
            "inspect worn.csv": "inspect('worn.csv')",
            "predict waist worn.csv": "predict('waist', 'worn.csv')",
            "predict waist worn.csv --live --report out.html": None,
            "gait worn.csv": "analyze_gait('worn.csv')",
        },
    ),
    "other_formats": (
        "The same",
        {f"inspect worn.{each}": None for each in ("csv.gz", "parquet", "cwa", "gt3x", "bin")},
    ),
    "workbook": ("16 / 160 min at 100 Hz", {"inspect worn.xlsx": None}),
    "events": (
        "36 days / a year of casas's events",
        {
            "inspect home/flat.csv": None,
            "routine home/flat.csv": "routine('home/flat.csv')",
            "train home -o model": "train('home')",
            "predict model home/flat.csv": "predict('model', 'home/flat.csv')",
            "evaluate home": "evaluate('home')",
        },
    ),
    "people": (
        "30 / 300 people of 80 s; 1 / 10 h to predict",
        {
            "inspect people": None,
            "train people -o model": "train('people')",
            "evaluate people": "evaluate('people')",
            "tune people -o tuned --trials 1": "tune('people', trials=1)",
            **trained("people", "boa-evchar", "lstm__epochs=2 dbn__epochs=2", "worn.csv"),
            **trained("people", "gru-ecnn", "extractor__epochs=2", "worn.csv"),
            **trained("people", "ioht-hld", "rnn__epochs=2", "worn.csv"),
        },
    ),
    "clips": (
        "3 / 30 videos of 9 s",
        {
            **trained("depth", "default", "", "depth/*.mkv"),
            **trained("depth", "rgbd-adl", "lstm__epochs=2", "depth/*.mkv"),
            **trained(
                "colour", "aoa-lstmae", "side_px=64 resnet__epochs=1 lstm__epochs=2", "colour/*.mkv"
            ),
        },
    ),
    "video": (
        "6 min / an hour of video",
        {"predict camera hall.mp4": "predict('camera', 'hall.mp4')"},
    ),
}
SHORT_JOBS = {
    "--help": None,
    "predict waist worn.csv": "predict('waist', 'worn.csv')",
    "card waist": "load_model('waist').card",
    "demo": None,
}


def measure(folder, arguments):
    """Seconds, and peak megabytes."""
    spread = [
        str(path.relative_to(folder)) if "*" in word else word
        for word in arguments
        for path in (sorted(folder.glob(word)) if "*" in word else [None])
    ]
    command = [sys.executable, "-c", MEASURE, sys.executable, *spread]
    seconds, peak_kib = map(float, subprocess.check_output(command, cwd=folder).split())
    return seconds, peak_kib * 1024 / 1e6


def ways_of(command, twin):
    typed = ["-m", "harken", *command.split()]
    return typed, twin and ["-c", f"import harken; harken.{twin}"]


def time_short_jobs(folder):
    header("Short jobs, median of seven", ["Command", "Time, s", "In Python, s", "Peak memory, MB"])
    large_inputs.minute(folder, 1)
    for command, twin in SHORT_JOBS.items():
        typed, called = (
            way and sorted(measure(folder, way) for _ in range(7))[3]
            for way in ways_of(command, twin)
        )
        row(
            f"`{command}`",
            f"{typed[0]:.2f}",
            f"{called[0]:.2f}" if called else "",
            f"{typed[1]:.0f}",
        )


def time_jobs(name, folders):
    sizes, jobs = JOBS[name]
    for folder, share in zip(folders, (0.1, 1), strict=True):
        getattr(large_inputs, name)(folder, share)
    for command, twin in jobs.items():
        typed, called = (
            [measure(folder, way) for folder in folders] if way else []
            for way in ways_of(command, twin)
        )
        times = (" / ".join(f"{s:.1f}" for s, _ in each) for each in (typed, called))
        memory = " / ".join(f"{mb:,.0f}" for _, mb in typed)
        row(sizes, f"`{command.partition(' --set')[0].partition(' -o ')[0]}`", *times, memory)
        sizes = ""


if __name__ == "__main__":
    chosen = [name for name in sys.argv[1:] if "/" not in name] or ["minute", *JOBS, "pages"]
    if "minute" in chosen:
        with tempfile.TemporaryDirectory() as only:
            time_short_jobs(Path(only))
    header("Small / large", ["Input", "Command", "Time, s", "In Python, s", "Peak memory, MB"])
    for name in filter(JOBS.__contains__, chosen):
        with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
            time_jobs(name, [Path(small), Path(large)])
    if "pages" in chosen:
        dashboard.time_both_sizes()
