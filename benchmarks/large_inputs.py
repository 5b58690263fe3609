"""Inputs of any size, for scaling.py. Each fills a folder, and `share` is of the largest size."""

import gzip
import shutil
import struct
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import polars as pl

import harken
from harken.data.clock import DAY_S
from harken.data.episodes import Episode, Episodes
from harken.data.events import EventLog, Events
from harken.datasets.simulation import simulate, to_table

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import logger_files as files
from household import write_folder
from puppet import ACTIONS, acted, coloured, write_video

RATE_HZ, WEEK_H = 100, 168
MINUTE = (("walking", 25), ("stand_to_sit", 3), ("sitting", 29), ("sit_to_stand", 3))


def _table(minutes):
    return to_table(simulate(MINUTE * minutes, rate_hz=RATE_HZ).recording)


def _hours(share):
    hour = _table(60)
    return (hour.with_columns(pl.col("time") + 3600 * n) for n in range(round(WEEK_H * share)))


def _write_labels(folder, rows):
    columns = ["recording", "subject", "start", "end", "label"]
    pl.DataFrame(rows, columns, orient="row").write_csv(folder / "labels.csv")


def minute(folder, _):
    _table(1).write_csv(folder / "worn.csv", float_precision=3)


def csv(folder, share):
    with (folder / "worn.csv").open("wb") as file:
        for number, hour in enumerate(_hours(share)):
            hour.write_csv(file, include_header=number == 0, float_precision=3)


def other_formats(folder, share):
    csv(folder, share)
    with (
        (folder / "worn.csv").open("rb") as plain,
        gzip.open(folder / "worn.csv.gz", "wb", 1) as packed,
    ):
        shutil.copyfileobj(plain, packed)
    pl.scan_csv(folder / "worn.csv").sink_parquet(folder / "worn.parquet")
    (folder / "worn.csv").unlink()
    for name, write in (("cwa", _write_cwa), ("gt3x", _write_gt3x), ("bin", _write_bin)):
        write(folder / f"worn.{name}", round(WEEK_H * share))


def workbook(folder, share):
    _table(round(160 * share)).write_excel(folder / "worn.xlsx")


def _write_cwa(path, hours):
    hour = files.cwa_blocks(files.counts(3600 * RATE_HZ, 3), packed=True)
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


def _write_gt3x(path, hours):
    hour = files.gt3x_seconds(files.counts(3600 * RATE_HZ) // 8, packed=False, rate_hz=RATE_HZ)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("info.txt", files.gt3x_info(Sample_Rate=RATE_HZ))
        with archive.open("log.bin", "w", force_zip64=True) as log:
            for second in range(3600 * hours):
                record = hour[second % 3600]
                log.write(files.gt3x_record(record[1], files.START_S + second, record[8:-1]))


def _write_bin(path, hours):
    hour = [files.geneactiv_digits(files.counts(300, seed=seed)) for seed in range(1200)]
    with path.open("w", newline="\r\n") as file:
        file.write(files.geneactiv_header(1200 * hours, "100"))
        for page in range(1200 * hours):
            file.write(
                files.geneactiv_page(page, files.START_S + 3 * page, hour[page % 1200], "100")
            )


def events(folder, share):
    """The real home of casas, living the same weeks again and again."""
    (item,) = harken.load_dataset("casas")
    log, start_s = item.recording.log, item.recording.start_s
    period_s, end_s = 28 * DAY_S, start_s + 365 * share * DAY_S
    weeks = log.events.between(start_s, start_s + period_s)
    labels = item.episodes.within(start_s, start_s + period_s)
    shifts_s = np.arange(0, end_s - start_s, period_s)
    again = Events.merged([replace(weeks, time_s=weeks.time_s + s) for s in shifts_s])
    episodes = Episodes(Episode(a + s, b + s, name) for s in shifts_s for a, b, name, _ in labels)
    recording = replace(item.recording, streams=(EventLog(again.between(start_s, end_s)),))
    year = replace(item, recording=recording, episodes=episodes.within(start_s, end_s - 3600))
    write_folder(year, folder / "home")


def people(folder, share):
    (data := folder / "people").mkdir()
    rows, script = [], (*MINUTE, ("walking", 10), ("fall", 1.2), ("lying", 10))
    for number in range(round(300 * share)):
        item = simulate(script, name=f"p{number}", seed=number)
        to_table(item.recording).write_csv(data / f"p{number}.csv", float_precision=4)
        rows += [(item.recording.name, item.subject, *each[:3]) for each in item.episodes]
    _write_labels(data, rows)
    _table(round(600 * share)).write_csv(folder / "worn.csv", float_precision=3)


def clips(folder, share):
    """Puppets, in depth and in colour."""
    rows = []
    for kind in ("depth", "colour"):
        (folder / kind).mkdir()
    for seed in range(round(30 * share)):
        item = acted([each for each in ACTIONS if each != "fall"], seed)
        rows += [(f"p{seed}", item.subject, *each[:3]) for each in item.episodes]
        for kind, recording in (("depth", item.recording), ("colour", coloured(item.recording))):
            frames = recording.streams[0].store
            write_video(folder / kind / f"p{seed}.mkv", frames.images, frames.time_s)
    for kind in ("depth", "colour"):
        _write_labels(folder / kind, rows)


def video(folder, share):
    """Each minute has one of urfall's falls, and is still for the rest."""
    recording = next(item for item in harken.load_dataset("urfall") if item.falls).recording
    (footage,) = (each for each in recording.streams if each.kind.value == "video")
    pictures = [np.asarray(picture) for _, picture in footage.store]
    one = write_video(folder / "minute.mp4", [pictures[0]] * (1800 - len(pictures)) + pictures)
    with av.open(folder / "hall.mp4", "w") as whole:
        for number in range(round(60 * share)):
            with av.open(one) as part:
                source = part.streams.video[0]
                if not number:
                    whole.add_stream_from_template(source)
                for packet in (each for each in part.demux(source) if each.size):
                    shift = round(60 * number / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = whole.streams[0]
                    whole.mux(packet)
