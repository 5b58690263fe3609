from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from household import readings_of
from hypothesis import given
from hypothesis import strategies as st

import harken
from harken import HarkenError
from harken.data.events import SensorFacts

CLEAN = """time,sensor,value
2026-03-02 07:00:00,hall,on
2026-03-02 07:00:05,hall,off
2026-03-02 07:01:00,door,open
2026-03-02 07:01:00,door,closed
2026-03-02 07:02:00,heat,20.5
"""
HEADER, *ROWS = CLEAN.splitlines()
SEVEN_S = datetime(2026, 3, 2, 7, tzinfo=UTC).timestamp()
READINGS = [(0, "hall", 1), (5, "hall", 0), (60, "door", 1), (60, "door", 0), (120, "heat", 20.5)]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "flat.csv").write_bytes(text.encode())
        return harken.read(tmp_path / "flat.csv", **options)

    return read


def since(recording, start_s=SEVEN_S):
    return [(time_s - start_s, name, value) for time_s, name, value in readings_of(recording)]


def local_hours(recording):
    return (recording.clock.wall_s(recording.log.events.time_s) % 86_400 / 3600).tolist()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("20.5", "20,5"),
        CLEAN.replace(",on", ",TRUE").replace(",off", ", False ").replace("closed", "CLOSE"),
        CLEAN.replace(",on", ",1").replace("hall,off", "Hall,0.0"),
        "2026-03-02 09:00:00 My flat\n\n"
        + CLEAN.replace(HEADER, "Timestamp,Sensor ID,State")
        + ",,\n",
        "\n".join([HEADER, *ROWS[::-1]]),
        "\n".join([HEADER, ROWS[4], *ROWS[:4], ROWS[0]]),
        CLEAN.replace("time,", "date,time,").replace("02 07", "02,07"),
        "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN.splitlines()),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, text):
    assert since(read(text)) == READINGS


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_read_like_files(read, tmp_path, library):
    read(CLEAN)
    assert since(harken.read(library.read_csv(tmp_path / "flat.csv"))) == READINGS


def test_inspect_counts_events(read):
    (stream,) = read(CLEAN).describe()["streams"]
    assert (stream["kind"], stream["samples"], stream["first"]) == ("events", 5, [1.0])
    assert stream["sensors"] == ["door", "hall", "heat"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "2026-03-02 07:03:00,hall,onn\n", "line 7: hall is 'onn'"),
        (CLEAN + "2026-03-02 07:03:00,,on\n", "line 7: the sensor is empty"),
        (CLEAN + ",hall,on\n", "line 7: a time is missing"),
        ("time,sensor\n1,hall\n", '"value" column is missing'),
        ("start,sensor\n1,hall\n", '"end" column is missing'),
        ("start,end,sensor\n5,1,hall\n", "line 2: the end is before the start"),
        (HEADER + "\n", "no events"),
        (HEADER + "\n1,sky,cloudy\n", "no value is on, off"),
        (HEADER + "".join(f"\n{n},s{n},1" for n in range(501)), "more than 500 sensors"),
    ],
    ids=lambda each: each[:20],
)
def test_bad_tables_are_refused_with_the_cause(read, text, message):
    with pytest.raises(HarkenError, match=message):
        read(text)


@given(
    st.lists(st.tuples(st.integers(0, 50), st.integers(1, 9), st.sampled_from("ab")), min_size=1)
)
def test_a_sensor_is_on_exactly_inside_its_intervals(intervals):
    rows = [(start, start + length, name) for start, length, name in intervals]
    recording = harken.read(pl.DataFrame(rows, ["start", "end", "sensor"], orient="row"))
    for at_s in np.arange(60) + 0.5:
        states = {name: on for time_s, name, on in readings_of(recording) if time_s < at_s}
        assert {n for n, on in states.items() if on} == {n for a, b, n in rows if a < at_s < b}


def test_a_sensor_that_never_says_off_fires_each_time(read):
    recording = read(HEADER + "\n1,button,pressed\n9,button,pressed\n")
    assert since(recording, 0) == [(t, "button", on) for t in (1, 9) for on in (1, 0)]
    assert "button" in recording.doubts[0]


def test_home_assistants_export(read):
    recording = read(
        "entity_id,state,last_changed\n"
        "binary_sensor.hall,off,2026-03-28T06:00:00.000Z\n"
        "binary_sensor.hall,unavailable,2026-03-28T09:00:00.000Z\n"
        "binary_sensor.hall,on,2026-03-29T05:00:00.000Z\n"
        "sensor.heat,20.5,2026-03-28T06:00:00.000Z\n"
        "climate.lounge,off,2026-03-28T06:00:00.000Z\n"
        "climate.lounge,heat,2026-03-28T07:00:00.000Z\n",
        timezone="Europe/Madrid",
    )
    assert len(recording.log) == 3
    assert local_hours(recording) == [7, 7, 10, 7]
    assert recording.log.events.names == ["binary_sensor.hall", "sensor.heat"]
    assert "climate.lounge" in recording.doubts[0]


@pytest.mark.parametrize("zone", ["Europe/London", "America/New_York", "Australia/Lord_Howe"])
@pytest.mark.parametrize("form", ["offsets", "naive", "utc", "epoch"])
def test_the_time_of_day_holds_through_a_year(read, zone, form):
    days = (datetime(2026, 1, 1, 7, tzinfo=ZoneInfo(zone)) + timedelta(n) for n in range(365))
    write = {
        "offsets": datetime.isoformat,
        "naive": lambda moment: moment.replace(tzinfo=None).isoformat(),
        "utc": lambda moment: moment.astimezone(UTC).isoformat(),
        "epoch": datetime.timestamp,
    }[form]
    text = HEADER + "".join(f"\n{write(day)},hall,{n % 2}" for n, day in enumerate(days))
    assert set(local_hours(read(text, timezone=None if form == "offsets" else zone))) == {7}


def test_the_hour_that_comes_twice_is_told_apart_by_order(read):
    times = ["01:50", "02:10", "02:50", "02:05", "02:55", "03:10"]
    text = HEADER + "".join(f"\n2026-10-25 {t}:00,hall,{n % 2}" for n, t in enumerate(times))
    events = read(text, timezone="Europe/Madrid").log.events
    assert (np.diff(events.time_s) / 60).tolist() == [20, 40, 15, 50, 15]
    assert events.value.tolist() == [0, 1] * 3


def test_a_folders_events_are_one_stream_beside_its_signals(tmp_path):
    (tmp_path / "doors.csv").write_text("start,end,sensor\n2,3,door\n")
    (tmp_path / "rooms.csv").write_text(HEADER + "\n500,hall,on\n")
    (tmp_path / "sensors.csv").write_text("Sensor,Type,Neighbors\ndoor,Exit,hall; porch\n")
    (tmp_path / "wrist.csv").write_text("time,x,y,z\n0,0,0,9.8\n0.02,0,0.1,9.8\n")
    recording = harken.read(tmp_path)
    assert [stream.name for stream in recording.streams] == ["acc", "events"]
    assert since(recording, 0) == [(2, "door", 1), (3, "door", 0), (500, "hall", 1)]
    assert recording.log.facts == {"door": SensorFacts("exit", neighbours=("hall", "porch"))}


def test_the_events_themselves_may_be_called_sensors(tmp_path):
    (tmp_path / "sensors.csv").write_text(CLEAN)
    assert since(harken.read(tmp_path)) == READINGS


@pytest.mark.parametrize(
    ("lines", "sensor"),
    [
        (["Hall M1 ON Wake_Up", "Hall M1 OFF Wake_Up", "Hall T1 20.5 Relax"], "Hall/M1"),
        (["M1\tON\tWake_Up begin", "M1  OFF", "T1 20.5 Wake_Up\tend"], "M1"),
        (['M1,ON,Wake_Up="begin"', "M1,OFF,Wake_Up", 'T1,20.5,Wake_Up="end"'], "M1"),
    ],
)
def test_the_three_casas_layouts(tmp_path, lines, sensor):
    gap = "," if "," in lines[0] else " "
    times = ["07:00:00", "07:00:05.5", "07:02:00.000000"]
    text = "".join(f"2026-03-02{gap}{t}{gap}{line}\n" for t, line in zip(times, lines, strict=True))
    (tmp_path / "aruba.txt").write_text(text)
    (item,) = harken.load_dataset(tmp_path / "aruba.txt")
    assert since(item.recording)[:2] == [(0, sensor, 1), (5.5, sensor, 0)]
    assert item.episodes[0][:3] == (SEVEN_S, SEVEN_S + 120, "Wake_Up")
    assert since(harken.read(tmp_path / "aruba.txt")) == since(item.recording)


def test_a_few_garbled_casas_lines_are_named_and_many_are_refused(read):
    good = "".join(f"2026-03-02 07:00:{n:02} M1 {('ON', 'OFF')[n % 2]}\n" for n in range(60))
    assert "line 61" in read(good + "2026-03-02 07:01:00 M1 OFF5\n").doubts[0]
    with pytest.raises(HarkenError, match="line 61"):
        read(good + "2026-03-02 07:01:00 M1\n" * 9)


def test_the_hour_that_comes_twice_needs_the_zone(tmp_path):
    hours = ("01:50", "02:40", "02:10", "03:05")
    rows = [f"25.10.2026 {hour};door;{n % 2}" for n, hour in enumerate(hours)]
    for order in (1, -1):
        (tmp_path / "flat.csv").write_text("\n".join(["time;sensor;value", *rows[::order]]))
        events = harken.read(tmp_path / "flat.csv", timezone="Europe/Madrid").log.events
        assert (np.diff(events.time_s) / 60).tolist() == [50, 30, 55]
    (tmp_path / "flat.csv").write_text("\n".join(["time;sensor;value", *rows]))
    with pytest.raises(HarkenError, match=r"line 4: .* comes twice. Pass --timezone"):
        harken.read(tmp_path / "flat.csv")


def test_dates_that_a_spreadsheet_wrote_as_numbers_are_dates(tmp_path):
    (tmp_path / "flat.csv").write_text(
        "time,sensor,value\n46082.5,door,on\n46082.50069444,door,off\n"
    )
    (stream,) = harken.inspect(tmp_path / "flat.csv")["streams"]
    assert (stream["start"], stream["duration_s"]) == (
        "2026-03-01T12:00:00.000",
        pytest.approx(60, abs=1),
    )
