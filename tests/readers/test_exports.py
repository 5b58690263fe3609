"""Small files in the shapes that apps and loggers export."""

import zipfile

import numpy as np
import pytest
from real_files import real_export

import harken
from harken import HarkenError

G = 9.80665
TIME_S = np.arange(100) / 50
LINEAR = np.random.default_rng(0).normal(0, 0.5, (100, 3)).round(3)
GRAVITY = np.tile([0, 0, G], (100, 1))
ACC, GYR = LINEAR + GRAVITY, LINEAR / 2
NOON_S = 1_772_366_400
STAMPS = [f"12:00:{t:06.3f}" for t in TIME_S]


def rows(*columns, separator=","):
    cells = np.column_stack([np.array(each, object) for each in columns])
    return "".join(separator.join(map(str, row)) + "\n" for row in cells)


def saved(folder, name, content):
    if isinstance(content, str):
        (folder / name).write_text(content, encoding="utf-8")
    elif name.endswith(".zip"):
        with zipfile.ZipFile(folder / name, "w") as archive:
            for member, text in content.items():
                archive.writestr(member, text)
    else:
        for member, text in content.items():
            (folder / name / member).parent.mkdir(parents=True, exist_ok=True)
            saved(folder / name, member, text)
    return folder / name


def actigraph(period="00:00:00", form="dd/MM/yyyy", date="01/03/2026"):
    return (
        f"------- Data File Created By ActiGraph GT3X+ date format {form} at 50 Hz ---\n"
        f"Start Time 12:00:00\nStart Date {date}\nEpoch Period (hh:mm:ss) {period}\n--------\n"
    )


def logged(values):
    nanoseconds = [NOON_S * 10**9 + 20_000_000 * row for row in range(100)]
    return "time,seconds_elapsed,z,y,x\n" + rows(nanoseconds, TIME_S, values[:, ::-1])


def sensor_logger(platform, **sensors):
    notes = f"version,recording timezone,platform,standardisation\n3,Africa/Kigali,{platform},false"
    others = {"Annotation.csv": "", "Bluetooth.csv": "time,seconds_elapsed,sensor,id\n1,1,a,b\n"}
    return {"Metadata.csv": notes, **others} | {f"{n}.csv": logged(v) for n, v in sensors.items()}


def phyphox(*starts):
    def sensor(name, unit, values):
        return (
            ",".join(['"Time (s)"', *(f'"{name} {a} ({unit})"' for a in "xyz")])
            + "\n"
            + rows(TIME_S, values)
        )

    times = "".join(
        f'"START",{own},{NOON_S + at},"2026-03-01 13:00:00.000 UTC+01:00"\n' for own, at in starts
    )
    return {
        "Accelerometer.csv": sensor("Acceleration", "m/s^2", ACC) + "2.0,NaN,NaN,NaN\n",
        "Gyroscope.csv": sensor("Gyroscope", "rad/s", GYR),
        "Light.csv": '"Time (s)","Illuminance (lx)"\n0,1\n',
        "meta/time.csv": '"event","experiment time","system time","system time text"\n' + times,
    }


def metawear(sensor, unit, values):
    header = (
        f"epoch (ms),time (01:00),elapsed (s),x-axis ({unit}),y-axis ({unit}),z-axis ({unit})\n"
    )
    name = f"a-walk_MetaWear_2026-03-01T13.00.00.000_C42732BE255C_{sensor}_50.000Hz_1.4.4.csv"
    return {name: header + rows(NOON_S * 1000 + TIME_S * 1000, STAMPS, TIME_S, values)}


GENEACTIV = "Device Type,GENEActiv\nTime Zone,GMT +01\nRange,-8 to 8\n" + "\n" * 97
GENEACTIV_ROWS = rows(
    [f"2026-03-01 {s.replace('.', ':')}" for s in STAMPS], ACC / G, np.zeros((100, 3))
)
SHIMMER_NAMES = [f"{s}_{a}" for s in ("Accel_WR", "Accel_LN", "Gyro") for a in "XYZ"]
#: The file's name and content, its start, and whether it has a gyroscope.
EXPORTS = {
    "phyphox zip": ("a.zip", phyphox((0, 0)), "2026-03-01T13:00:00.000+01:00", True),
    "phyphox folder": ("a", phyphox((0, 0)), "2026-03-01T13:00:00.000+01:00", True),
    "sensor logger, android": (
        "a.zip",
        sensor_logger(
            "android",
            TotalAcceleration=ACC,
            Accelerometer=LINEAR,
            Gravity=GRAVITY,
            Gyroscope=GYR,
            GyroscopeUncalibrated=2 * GYR,
        ),
        NOON_S,
        True,
    ),
    "sensor logger, iphone": (
        "a",
        sensor_logger(
            "ios",
            Accelerometer=-LINEAR,
            Gravity=-GRAVITY,
            AccelerometerUncalibrated=-ACC / 9,
            Gyroscope=GYR,
        ),
        NOON_S,
        True,
    ),
    "physics toolbox": (
        "a.csv",
        "\ntime;gFx;gFy;gFz;ax;ay;az;wx;wy;wz;\n"
        + rows(TIME_S, ACC / G, LINEAR, GYR, separator=";").replace(".", ",")
        + "2,0;0,01",
        0,
        True,
    ),
    "metawear": (
        "a",
        metawear("Accelerometer", "g", ACC / G) | metawear("Gyroscope", "deg/s", np.degrees(GYR)),
        NOON_S,
        True,
    ),
    "shimmer": (
        "a.csv",
        '"sep=\t"\n'
        + "\t".join(f"S_1_{name}_CAL" for name in ["Timestamp_Unix", *SHIMMER_NAMES])
        + "\nms"
        + "\tm/(s^2)" * 6
        + "\tdeg/s" * 3
        + "\n"
        + rows((NOON_S + TIME_S) * 1000, ACC + 1, ACC, np.degrees(GYR), separator="\t"),
        NOON_S,
        True,
    ),
    "xsens dot, whose counter starts over": (
        "a.csv",
        "sep=,\nOutputRate:,50Hz\n\nPacketCounter,SampleTimeFine,Acc_X,Acc_Y,Acc_Z,Gyr_X,Gyr_Y,Gyr_Z\n"
        + rows(range(100), (4_294_000_000 + np.arange(100) * 20_000) % 2**32, ACC, np.degrees(GYR)),
        4294,
        True,
    ),
    "actigraph": (
        "a.csv",
        actigraph() + "Accelerometer X,Accelerometer Y,Accelerometer Z\n" + rows(ACC / G),
        "2026-03-01T12:00:00.000",
        False,
    ),
    "actigraph without names": (
        "a.csv",
        actigraph(form="M/d/yyyy", date="3/1/2026") + rows(ACC / G),
        "2026-03-01T12:00:00.000",
        False,
    ),
    "actigraph with timestamps": (
        "a.csv",
        actigraph()
        + "Timestamp,Accelerometer X,Accelerometer Y,Accelerometer Z\n"
        + rows([f"01/03/2026 {s}" for s in STAMPS], ACC / G),
        "2026-03-01T12:00:00.000",
        False,
    ),
    "geneactiv": ("a.csv", GENEACTIV + GENEACTIV_ROWS, "2026-03-01T12:00:00.000+01:00", False),
    "gravity in columns of its own": (
        "a.csv",
        "time,"
        + ",".join(f"{s}.{a}" for s in ("gravity", "userAcceleration") for a in "xyz")
        + "\n"
        + rows(TIME_S, GRAVITY / G, LINEAR / G),
        0,
        False,
    ),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_reads_as_what_was_measured(export, tmp_path):
    name, content, start, has_gyroscope = EXPORTS[export]
    recording = harken.read(saved(tmp_path, name, content))
    streams = {stream.name: stream[:] for stream in recording.streams}
    assert recording.clock.written(recording.start_s) == start
    assert np.allclose(streams["acc"].time_s - recording.start_s, TIME_S, atol=1e-5, rtol=0)
    assert np.allclose(streams["acc"].values, ACC, atol=1e-4)
    assert ("gyr" in streams) == has_gyroscope
    assert not has_gyroscope or np.allclose(streams["gyr"].values, GYR, atol=1e-4)
    assert harken.predict("waist", recording).falls_checked


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", actigraph("00:00:15") + "0,0,0,0\n" * 9, "activity counts"),
        ("a.csv", "Date,Time,Axis1,Axis2,Axis3\n1/3/2026,12:00,0,0,0\n", "activity counts"),
        (
            "a.csv",
            GENEACTIV + GENEACTIV_ROWS.replace("\n", ",0,0,0,0,0\n"),
            "activity counts or means",
        ),
        ("a.csv", "time,ax,ay,az,aT\n" + rows(TIME_S, LINEAR, TIME_S), "without gravity"),
        ("Accelerometer.csv", logged(LINEAR), "without gravity"),
        ("Gravity.csv", logged(GRAVITY + LINEAR / 9), "Gravity alone"),
        (
            "a.csv",
            "S_Timestamp_CAL,S_Accel_LN_X_UNCAL,S_Accel_LN_Y_UNCAL,S_Accel_LN_Z_UNCAL\n"
            + rows(TIME_S, ACC * 83),
            "raw counts",
        ),
    ],
)
def test_what_a_model_cannot_use_is_refused(name, content, message, tmp_path):
    with pytest.raises(HarkenError, match=message):
        harken.predict("waist", saved(tmp_path, name, content))


def test_a_pause_in_phyphox_is_a_gap(tmp_path):
    (acc, _) = harken.read(saved(tmp_path, "a.zip", phyphox((0, 0), (0.99, 60.99)))).streams
    assert np.allclose(acc.timing.gaps_s - NOON_S, [[0.98, 61]])


def test_a_watch_beside_the_phone_is_a_device_of_its_own(tmp_path):
    names = ",".join(f"{s}{a}" for s in ("rotationRate", "gravity", "acceleration") for a in "XYZ")
    watch = f"time,seconds_elapsed,{names}\n" + rows(
        (NOON_S + TIME_S) * 1e9, TIME_S, GYR, -GRAVITY / G, -LINEAR / G
    )
    files = sensor_logger("ios", Accelerometer=LINEAR, Gravity=GRAVITY) | {"WristMotion.csv": watch}
    streams = {
        stream.name: stream for stream in harken.read(saved(tmp_path, "a.zip", files)).streams
    }
    assert np.allclose(streams["wrist_acc"][:].values, ACC, atol=1e-4)
    assert "phone_acc" in streams


def test_a_loggers_clock_keeps_the_offset_that_it_started_with(tmp_path):
    text = actigraph(date="29/03/2026").replace("12:00:00", "01:59:59") + rows(ACC / G)
    recording = harken.read(saved(tmp_path, "a.csv", text), timezone="Europe/Madrid")
    assert recording.clock.written(recording.end_s) == "2026-03-29T03:00:01.000+02:00"


def test_a_note_beside_the_streams_is_named_and_bare_numbers_are_refused(tmp_path):
    files = {"acc.csv": "time,x,y,z\n" + rows(TIME_S, ACC), "readme.txt": "Monday's walk"}
    assert "readme" in harken.read(saved(tmp_path, "a", files)).doubts[0]
    with pytest.raises(HarkenError, match=r"gyro\.csv: no header"):
        harken.read(saved(tmp_path, "a", {"gyro.csv": rows(TIME_S, GYR)}))


REAL = {
    "phyphox/comma-acceleration": (2604, [-0.0587, -0.4525, 9.6546]),
    "phyphox/semicolon-linear": (15_390, [-5.051, 0.7752, -1.8157]),
    "phyphox/jumping.zip": (3021, [0.5307, 0.3734, -0.1808]),
    "sensor-logger": (246, [-0.764, 6.284, 1.361]),
    "physics-toolbox": (2451, [0, 0, 0]),
    "metawear": (206, [0.098, 9.454, -0.853]),
    "shimmer": (2149, [-1.7896, -1.1084, 1.5295]),
    "xsens-dot": (2243, [0.1548, 0.006, -0.021]),
    "actigraph/neo.csv": (18_004, [-0.147, 0.284, -9.865]),
    "actigraph/ISM_Enabled.gt3x": (2190, [0.192, 0.153, 10.151]),
    "axivity": (17_400, [3.218, 9.653, 1.992]),
    "geneactiv": (5031, [7.262, 0.138, -6.315]),
}


@pytest.mark.parametrize("name", REAL)
def test_a_real_export(name):
    first = harken.inspect(real_export(name))["streams"][0]
    assert (first["samples"], first["first"]) == (
        REAL[name][0],
        pytest.approx(REAL[name][1], abs=1e-3),
    )
