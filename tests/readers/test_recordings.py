import gzip
import random
import re
import zipfile
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

import harken
from harken import HarkenError
from harken.readers import ordering, text_tables

HEADER = "time,acc_x (m/s^2),acc_y (m/s^2),acc_z (m/s^2)"
TIME_S = np.arange(200) / 50
VALUES = (np.random.default_rng(0).normal(size=(200, 3)) + np.array([0, 0, 9.8])).round(3)
NOON = datetime(2026, 3, 1, 12)


def table(header=HEADER, time=lambda t: f"{t:.2f}", scale=1.0):
    rows = (
        ",".join([time(t), *(f"{v * scale:.6f}" for v in xyz)])
        for t, xyz in zip(TIME_S, VALUES, strict=True)
    )
    return "\n".join([header, *rows]) + "\n"


CLEAN = table()
LINES = CLEAN.splitlines()


def with_rows(rows):
    return "\n".join([HEADER, *rows]) + "\n"


def with_line(number, text):
    return "\n".join([*LINES[: number - 1], text, *LINES[number:]]) + "\n"


def dated(style):
    return lambda t: (NOON + timedelta(seconds=t)).strftime(style)


ORDINARY = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in LINES),
    "title and empty rows": "Monday's walk\n\n" + CLEAN.replace("\n", "\n\n,,,\n", 5) + "\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "upper case": CLEAN.upper(),
    "columns reversed": "\n".join(",".join(line.split(",")[::-1]) for line in LINES),
    "notes column": CLEAN.replace("\n", ',"a, b"\n'),
    "shuffled": with_rows(random.Random(0).sample(LINES[1:], 200)),
    "repeated rows": with_rows(LINES[1:120] + LINES[60:]),
    "every row twice": with_rows(line for line in LINES[1:] for _ in "12"),
    "g": table("t,ax [g],ay [g],az [g]", scale=1 / 9.80665),
    "g without a unit": table("Time,X,Y,Z", scale=1 / 9.80665),
    "full-width brackets": CLEAN.replace("(", "\uff08").replace(")", "\uff09"),
    "camel case": table("timestamp,accelX,accelY,accelZ"),
    "milliseconds": table(HEADER.replace("time", "time (ms)"), lambda t: f"{t * 1000:.0f}"),
    "milliseconds without a unit": table(time=lambda t: f"{t * 1000:.0f}"),
    "nanoseconds since 1970": table(time=lambda t: str(1_772_366_400 * 10**9 + round(t * 1e9))),
    "seconds since 1970": table(time=lambda t: f"{1_772_366_400 + t:.2f}"),
    "timestamps": table(time=dated("%Y-%m-%d %H:%M:%S.%f")),
    "timestamps in UTC": table(time=dated("%Y-%m-%dT%H:%M:%S.%fZ")),
    "day first": table(time=dated("14/%m/%Y %H:%M:%S.%f")),
    "month first, in halves of a day": table(time=dated("3/14/%y %I:%M:%S.%f %p")),
    "dotted dates": table(time=dated("%d.%m.%Y %H:%M:%S.%f")).replace(",", ";"),
    "month names": table(time=dated("%d %b %Y %H:%M:%S.%f")),
    "seconds left out where zero": table(time=dated("%Y-%m-%d %H:%M:%S.%f")).replace(
        ":00.000000", ""
    ),
    "a date column": table("Date," + HEADER, dated("%Y-%m-%d,%H:%M:%S.%f")),
    "times of day over midnight": table(
        time=lambda t: f"{NOON + timedelta(seconds=43_198 + t):%H:%M:%S:%f}"[:-3]
    ),
    "minutes and seconds": table(time=lambda t: f"{NOON + timedelta(seconds=3598 + t):%M:%S.%f}"),
    "a spreadsheet's days": table(time=lambda t: repr(46_082.5 + float(t) / 86_400)),
    "spaces between cells": CLEAN.replace(",", "   "),
    "a row of units": table(
        "time,acc_x,acc_y,acc_z\nms,[mg],mg,mg", lambda t: f"{t * 1000:.0f}", 1000 / 9.80665
    ),
    "bare units": table("Time in ms,ax / m/s^2,ay m/s²,az_m/s2", lambda t: f"{t * 1000:.0f}"),
    "thousands marks": re.sub(
        r"(?m)^(\d)(\d{3}),", r'"\1,\2",', table("time (ms),x,y,z", lambda t: f"{t * 1000:.0f}")
    ),
    "timestamps with an offset": table(time=dated("%Y/%m/%d %H:%M:%S.%f +01:00")),
}


def assert_is_the_recording(recording):
    (stream,) = recording.streams
    samples = stream[:]
    assert stream.kind == "acceleration"
    assert np.allclose(samples.time_s - recording.start_s, TIME_S, atol=1e-6, rtol=0)
    assert np.allclose(samples.values, VALUES, atol=1e-4)


def write(folder, text, name="walk.csv"):
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder / name


@pytest.mark.parametrize("in_batches", [False, True])
@pytest.mark.parametrize("form", ORDINARY)
def test_an_ordinary_file_reads_like_a_clean_one(form, in_batches, tmp_path, monkeypatch):
    if in_batches:
        monkeypatch.setattr(text_tables, "_BATCH_BYTES", 1000)
        monkeypatch.setattr(ordering, "_MOST_IN_MEMORY", 50)
    assert_is_the_recording(harken.read(write(tmp_path, ORDINARY[form])))


def test_other_containers_read_alike(tmp_path):
    frame = pl.read_csv(CLEAN.encode())
    frame.write_parquet(tmp_path / "walk[1].parquet")
    frame.write_excel(tmp_path / "walk.xlsx", position="B3")
    with zipfile.ZipFile(tmp_path / "walk.zip", "w") as archive:
        archive.writestr("walk/Raw Data.csv", CLEAN)
        archive.writestr("__MACOSX/walk/._Raw Data.csv", b"\xff")
    index = pd.date_range(NOON, periods=200, freq="20ms", tz="Europe/Madrid")
    for source in (
        tmp_path / "walk[1].parquet",
        write(tmp_path, gzip.compress(CLEAN.encode()), "WALK.CSV.GZ"),
        tmp_path / "walk.xlsx",
        tmp_path / "walk.zip",
        frame,
        pd.DataFrame(frame.to_dict(as_series=False)),
        pd.DataFrame(VALUES, index, ["x", "y", "z"]),
        frame.to_numpy(),
    ):
        assert_is_the_recording(harken.read(source))
    assert_is_the_recording(harken.read(VALUES, rate_hz=50))


BAD = {
    "is empty": "",
    "no samples": HEADER + "\n",
    "no header.*--columns": "\n".join(LINES[1:]),
    "line 201: the file is cut off": CLEAN[:-20],
    "z column of acceleration is missing": "\n".join(line.rpartition(",")[0] for line in LINES),
    '"time" column is missing': "\n".join(line.partition(",")[2] for line in LINES),
    "line 7: acc_y .* is 'nan'": with_line(7, "0.1,1,NaN,9"),
    "line 7: acc_x .* is 'inf'": with_line(7, "0.1,inf,1,9"),
    "line 7: acc_z .* is '#REF!'": with_line(7, "0.1,1,1,#REF!"),
    "line 7: acc_x .* is empty": with_line(7, "0.1,,,"),
    "line 7: the time is missing": with_line(7, ",1,1,9"),
    "line 7: more cells": with_line(7, "0.1,1,5,1,9"),
    "there twice": CLEAN.replace("acc_y", "acc_x"),
    "different units": CLEAN.replace("acc_y (m/s^2)", "acc_y (g)"),
    "median size 3,9": table("time,x,y,z", scale=400),
    "It looks like g": table(scale=1 / 9.8),
    r"It looks like m/s\^2": CLEAN.replace("m/s^2", "g"),
    "'counts', which is not one of": CLEAN.replace("m/s^2", "counts"),
    "day first or the month first. Pass --date-order": table(time=dated("%d/%m/%y %H:%M:%S.%f")),
    "have been rounded": table(time=dated("%Y-%m-%d %H:%M:%S")),
    "steps of 1": table(time=lambda t: f"{t * 50:.0f}"),
    "starts over after sample 100": table(time=lambda t: f"{t % 2:.2f}"),
    "line 7: .* A spreadsheet has changed it": with_line(7, "0.1,1,9.654.618.263,9"),
    "line 8: .* A spreadsheet has changed it": with_line(8, "0.1,1,09. Aug,9"),
    "moved the decimal marks": re.sub(r",1\.(\d{3})\d*", r",1\1", CLEAN),
    "in whole m/s": re.sub(r"(\d)\.\d{6}", r"\1", CLEAN),
    "rounded, as spreadsheets do": table(time=lambda t: "1.77237E+12"),
    "longer than 1 MiB": "x" * 2**21,
    "more than 2,000 columns": CLEAN.replace("\n", ",a" * 2000 + "\n", 1),
    "not UTF-8": CLEAN.encode("utf-16"),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(message, tmp_path):
    with pytest.raises(HarkenError, match=rf"walk\.csv.*{message}"):
        harken.read(write(tmp_path, BAD[message]))


@pytest.mark.parametrize(
    ("message", "options"),
    [
        ('"time" column is missing', {"rate_hz": 50}),
        ("have been rounded", {"rate_hz": 50}),
        (r"It looks like m/s\^2", {"acc_unit": "m/s²"}),
        ("day first or the month first. Pass --date-order", {"date_order": "dmy"}),
        ("no header.*--columns", {"columns": "time,acc_x,acc_y,acc_z"}),
    ],
)
def test_the_option_that_a_message_names_settles_it(message, options, tmp_path):
    assert_is_the_recording(harken.read(write(tmp_path, BAD[message]), **options))


@given(
    st.lists(st.tuples(st.integers(0, 400), st.sampled_from(b'\x00\n\r",;.-e9x \xff')), max_size=4),
    st.integers(0, 600),
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(tmp_path_factory, edits, length):
    content = bytearray(CLEAN.encode())
    for position, byte in edits:
        content[position] = byte
    try:
        recording = harken.read(write(tmp_path_factory.mktemp("damaged"), bytes(content[:length])))
    except HarkenError as error:
        assert "walk.csv" in str(error)
    else:
        assert np.isfinite(recording.streams[0][:].values).all()


def test_acceleration_without_gravity_is_recognised():
    recording = harken.read(VALUES - [0, 0, 9.8], rate_hz=50, acc_unit="m/s^2")
    assert recording.streams[0].kind == "linear_acceleration"
    with pytest.raises(HarkenError, match="no unit"):
        harken.read((VALUES - [0, 0, 9.8]) * 0.65, rate_hz=50)


def test_a_gyroscope_without_a_unit_is_told_by_its_size_or_left_aside():
    def gyroscope(acc, size):
        return harken.read(np.hstack([acc, VALUES[:, [0, 1, 0]] * size]), rate_hz=50).streams[1]

    assert gyroscope(VALUES, 1).to_si == 1
    assert gyroscope(VALUES, 57).to_si == pytest.approx(np.pi / 180)
    assert gyroscope(VALUES / 100 + [0, 0, 9.7], 1).kind == "other"


def test_wall_clock_times_take_their_zone_from_the_option(tmp_path):
    path = write(tmp_path, ORDINARY["timestamps"])
    assert harken.inspect(path)["streams"][0]["start"] == "2026-03-01T12:00:00.000"
    assert harken.read(path, timezone="Europe/Madrid").start_s == 1_772_366_400 - 3600
    repeated_hour = write(tmp_path, ORDINARY["timestamps"].replace("03-01 12", "10-25 02"))
    with pytest.raises(HarkenError, match="daylight saving"):
        harken.read(repeated_hour, timezone="Europe/Madrid")


@pytest.mark.parametrize("in_batches", [False, True])
def test_the_hour_that_comes_twice_is_settled_by_the_zone(in_batches, tmp_path, monkeypatch):
    monkeypatch.setattr(text_tables, "_BATCH_BYTES", 1000 if in_batches else 2**20)
    time_s = 1_792_886_400 - 60 + np.arange(0, 7400, 20)
    moments = (datetime.fromtimestamp(each, ZoneInfo("Europe/Madrid")) for each in time_s)
    rows = (f"{m:%Y-%m-%d %H:%M:%S},{n / 1000},0,9.8" for n, m in enumerate(moments))
    path = write(tmp_path, with_rows(rows))
    with pytest.raises(HarkenError, match=r"daylight saving.*--timezone"):
        harken.read(path)
    assert (harken.read(path, timezone="Europe/Madrid").streams[0][:].time_s == time_s).all()


@pytest.mark.parametrize(
    "columns",
    [
        "time,acc_x,-,acc_y,acc_z",
        ["time", "acc_x (m/s^2)", "", "acc_y", "acc_z"],
        "time=Zeit,acc_x=K1,acc_y=k2,acc_z=K3",
        {"Zeit": "time", "K1": "acc_x", "K2": "acc_y", "K3": "acc_z"},
    ],
)
def test_columns_can_be_named(columns, tmp_path):
    text = re.sub(r"(?m)^([^,]*,[^,]*),", r"\1,left,", table("Zeit (s),K1,K2,K3"))
    assert_is_the_recording(harken.read(write(tmp_path, "Titel\n" + text), columns=columns))
    assert_is_the_recording(harken.read(pl.read_csv(text.encode()), columns=columns))
    with pytest.raises(HarkenError, match="--columns does not fit"):
        harken.read(write(tmp_path, CLEAN), columns=columns)


def test_names_over_groups_of_columns_tell_the_sensors_apart(tmp_path):
    rows = [f"{line},{line.partition(',')[2]}" for line in LINES[1:]]
    header = [",Accelerometer,,,Gyroscope,,", "time,x,y,z,x,y,z", "s,m/s^2,,,deg/s,,"]
    recording = harken.read(write(tmp_path, "\n".join(header + rows)))
    assert [stream.name for stream in recording.streams] == ["acc", "gyr"]


def test_archives_past_the_limits_are_refused_unread(tmp_path):
    bomb = HEADER.encode() + b"\n" * 2**26
    with zipfile.ZipFile(tmp_path / "walk.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("walk.csv", bomb)
    with xlsxwriter.Workbook(tmp_path / "walk.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "time")
        sheet.write(1_000_000, 16_000, 1)
    write(tmp_path, gzip.compress(bomb, 6), "walk.csv.gz")
    for name, message in {"zip": "500 times", "csv.gz": "500 times", "xlsx": "reaches"}.items():
        with pytest.raises(HarkenError, match=message):
            harken.read(tmp_path / f"walk.{name}")


@given(st.sampled_from([".xlsx", ".zip", ".csv.gz"]), st.floats(0, 1), st.integers(-1, 255))
def test_a_damaged_archive_is_read_or_refused(tmp_path_factory, ending, share, byte):
    path = tmp_path_factory.mktemp("damaged") / f"walk{ending}"
    if ending == ".xlsx":
        pl.read_csv(CLEAN.encode(), n_rows=20).write_excel(path)
    elif ending == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("walk.csv", CLEAN)
    else:
        path.write_bytes(gzip.compress(CLEAN.encode()))
    content = path.read_bytes()
    at = int(share * (len(content) - 1))
    path.write_bytes(content[:at] + (bytes([byte]) + content[at + 1 :] if byte >= 0 else b""))
    try:
        assert np.allclose(harken.read(path).streams[0][:20].values, VALUES[:20], atol=1e-4)
    except HarkenError as error:
        assert "walk." in str(error)


def test_a_folder_is_one_recording_with_a_file_per_stream(tmp_path):
    write(tmp_path, CLEAN, "left wrist.csv")
    write(tmp_path, table("time,x (deg/s),y (deg/s),z (deg/s)"), "left wrist gyro.csv")
    assert [stream.name for stream in harken.read(tmp_path).streams] == ["acc", "gyr"]
    write(tmp_path, CLEAN, "hip.csv")
    names = [stream.name for stream in harken.read(tmp_path).streams]
    assert names == ["hip_acc", "left_wrist_acc", "left_wrist_gyr"]
    assert_is_the_recording(harken.read(tmp_path, device="hip"))


@pytest.mark.parametrize(
    ("name", "text"),
    [("labels.csv", "recording"), ("later.csv", table(time=lambda t: f"{t + 500}"))],
)
def test_a_folder_of_many_recordings_is_refused(name, text, tmp_path):
    write(tmp_path, CLEAN)
    write(tmp_path, text, name)
    with pytest.raises(HarkenError, match="many recordings"):
        harken.read(tmp_path)
