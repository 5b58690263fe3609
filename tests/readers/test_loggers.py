import struct
import tracemalloc
from datetime import timedelta

import logger_files as files
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from logger_files import START_S, counts
from numpy.testing import assert_allclose, assert_array_equal

from harken.data.errors import HarkenError
from harken.data.units import Kind
from harken.readers.loggers import batches, read_logger
from harken.readers.loggers.fields import utc_offset_in
from harken.readers.options import ReadOptions

YEAR_S = 365 * 86_400


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loggers")

    def read(ending, content, **options):
        (path := folder / f"wrist.{ending}").write_bytes(content)
        return read_logger(path, ReadOptions(**options))

    return read


def values(raw):
    return raw.signal.store[:].values


def seconds(raw):
    return raw.signal.store[:].time_s - START_S


def doubts(raw):
    return " ".join(raw.signal.doubts)


def flipped(data, position):
    return data[:position] + bytes([data[position] ^ 0x10]) + data[position + 1 :]


@pytest.mark.parametrize("packed", [True, False])
def test_ax3_values_over_the_whole_range(read, packed):
    written = np.r_[counts(1000), [[-4096, 4088, 8], [1022, -1022, 2], [-511, 511, -1]]]
    (raw,) = read("cwa", files.cwa(files.cwa_blocks(written, packed=packed)))
    assert_array_equal(values(raw), written / 256)
    assert (raw.unit, raw.signal.doubts, raw.clock.zone) == ("g", (), None)
    assert raw.clock.written(raw.signal.timing.start_s) == "2024-02-28T23:59:50.000"


@pytest.mark.parametrize("axes", [6, 9])
def test_ax6_scales_go_by_block_and_then_by_header(read, axes):
    written = counts(1040, axes)
    blocks = files.cwa_blocks(written[:520], scales=4 << 13 | 5 << 10)
    blocks += files.cwa_blocks(written[520:], scales=3 << 13, start_s=START_S + 60)
    acc, gyr, *mag = read("cwa", files.cwa(blocks, gyroscope=3))
    assert_array_equal(values(acc), written[:, 3:6] / np.repeat([4096, 2048], 520)[:, None])
    assert_array_equal(values(gyr), written[:, :3] * np.repeat([250, 1000], 520)[:, None] / 2**15)
    assert (gyr.signal.kind, gyr.unit, len(mag)) == (Kind.ANGULAR_RATE, "deg/s", axes // 9)
    for raw in mag:
        assert_array_equal(values(raw), written[:, 6:] / 16)


@pytest.mark.parametrize("fractional", [True, False])
@pytest.mark.parametrize(("rate_hz", "factor"), [(12.5, 1.03), (100, 0.94), (1600, 1.02)])
def test_cwa_times_follow_the_true_rate(read, rate_hz, factor, fractional):
    true_hz = rate_hz * factor
    blocks = files.cwa_blocks(counts(8000), rate_hz=rate_hz, true_hz=true_hz, fractional=fractional)
    (raw,) = read("cwa", files.cwa(blocks))
    tolerance_s = 5e-4 if fractional else 1.5 / rate_hz
    assert_allclose(seconds(raw), np.arange(8000) / true_hz, atol=tolerance_s)


def test_cwa_blocks_that_are_damaged_stale_or_cut_are_left_out_and_counted(read):
    written = counts(1200)
    blocks = files.cwa_blocks(written, packed=True, true_hz=97)
    blocks[2] = flipped(blocks[2], 100)
    wrong_stamp = struct.pack("<I", files.cwa_stamp(START_S + YEAR_S))
    blocks[6] = files.cwa_sealed(blocks[6][:14] + wrong_stamp + blocks[6][18:])
    other = files.cwa_blocks(counts(360), packed=True, session=6, start_s=START_S + 99)
    older = files.cwa_blocks(counts(240), packed=True, start_s=START_S - 99)
    (raw,) = read("cwa", files.cwa([*blocks, *other, *older, b"\xff" * 512, blocks[0][:99]]))
    kept = np.flatnonzero(~np.isin(np.arange(1200) // 120, [2, 6]))
    assert_array_equal(values(raw), written[kept] / 256)
    assert_allclose(seconds(raw), kept / 97, atol=1e-3)
    for doubt in ("damaged blocks: 2.", "another recording: 3.", "goes back: 240.", "cut off"):
        assert doubt in doubts(raw)


def test_cwa_whose_header_names_no_session_of_its_blocks(read):
    (raw,) = read("cwa", files.cwa(files.cwa_blocks(counts(200)), session=0))
    assert (len(raw.signal), raw.signal.doubts) == (200, ())


def test_gt3x_example_of_the_maker(read):
    data = bytes.fromhex("00 60 08 EB D0 07 00 9E BF 00 70 08 EB F0")
    info = files.gt3x_info(Serial_Number="NEO1C16110020")
    (raw,) = read("gt3x", files.zipped({"activity.bin": data, "info.txt": info}))
    expected_g = [[0.023, 0.018, -0.947], [0.026, 0.021, -0.941], [0.023, 0.021, -0.941]]
    assert_allclose(values(raw), expected_g, atol=5e-4)
    assert_allclose(seconds(raw), np.arange(3) / 30, atol=1e-6)


@pytest.mark.parametrize("rate_hz", [25, 100])
@pytest.mark.parametrize("packed", [True, False])
def test_gt3x_records_among_padding_and_usb_marks(read, packed, rate_hz):
    written = np.r_[counts(3 * rate_hz - 1), [[-2048, 2047, -1]]]
    first, *others = files.gt3x_seconds(written, packed=packed, rate_hz=rate_hz)
    between = [b"\0" * 5, files.gt3x_record(first[1], START_S, b"Z"), b"\0"]
    content = files.gt3x([first, *between, *others], Sample_Rate=rate_hz, TimeZone="-05:00:00")
    (raw,) = read("gt3x", content)
    assert_array_equal(values(raw), written / 256)
    assert_allclose(seconds(raw), 5 * 3600 + np.arange(3 * rate_hz) / rate_hz, atol=1e-6, rtol=0)
    assert raw.clock.written(raw.signal.timing.start_s) == "2024-02-28T23:59:50.000-05:00"
    assert raw.signal.doubts == ()


@pytest.mark.parametrize(
    ("info", "parameter", "counts_per_g"),
    [
        ({"Serial_Number": "CLE1"}, None, 341),
        ({"Serial_Number": "XYZ", "Acceleration_Scale": "512,0"}, None, 512),
        ({"Acceleration_Scale": "341.0"}, "00 00 37 00 00 00 40 09", 256),
    ],
)
def test_gt3x_scale(read, info, parameter, counts_per_g):
    before = [files.gt3x_record(21, START_S, bytes.fromhex(parameter))] if parameter else []
    (raw,) = read("gt3x", files.gt3x(before + files.gt3x_seconds(counts(30)), **info))
    assert_allclose(values(raw), counts(30) / counts_per_g, rtol=1e-6)


def test_gt3x_axes_that_one_firmware_turned_are_turned_back(read):
    records = files.gt3x_seconds(np.tile([64, 128, 256], (30, 1)), packed=True)
    (raw,) = read("gt3x", files.gt3x(records, Firmware="1.6.0"))
    assert values(raw)[0].tolist() == [0.5, -0.25, 1]


def test_gt3x_idle_sleep_and_zeros_are_gaps(read):
    records = files.gt3x_seconds(np.r_[counts(60), np.zeros((30, 3))])
    records += files.gt3x_seconds(counts(30), start_s=START_S + 10)
    (raw,) = read("gt3x", files.gt3x(records, Last_Sample_Time=files.ticks(START_S + 20)))
    assert_allclose(raw.signal.timing.gaps_s - START_S, [[59 / 30, 10]], atol=1e-6)
    assert "17 s (510 samples) have no measurements" in doubts(raw)


@pytest.mark.parametrize("position", [0, 2, 7, 50])
def test_gt3x_loses_only_a_damaged_record(read, position):
    records = files.gt3x_seconds(counts(180))
    records[2] = flipped(records[2], position)
    (raw,) = read("gt3x", files.gt3x(records))
    assert_array_equal(values(raw), np.delete(counts(180), np.s_[60:90], axis=0) / 256)
    assert "damaged records" in doubts(raw)


def test_gt3x_second_sensor_is_a_device_of_its_own(read):
    written = counts(201, 7)
    records = files.gt3x_seconds(counts(60)) + files.gt3x_imu([written[:101], written[101:]])
    main, acc, gyr = read("gt3x", files.gt3x(records))
    assert [raw.signal.name for raw in (main, acc, gyr)] == ["acc", "imu_acc", "imu_gyr"]
    assert_array_equal(values(acc), written[:, :3] / 2048)
    assert_allclose(values(gyr), written[:, 4:] / 16.384, rtol=1e-6)
    assert_allclose(seconds(gyr), np.r_[np.arange(101) / 101, 1 + np.arange(100) / 100], atol=1e-6)


def test_gt3x_says_when_its_calibration_is_not_applied(read):
    members = {"log.bin": files.gt3x_seconds(counts(30))[0], "info.txt": files.gt3x_info()}
    (raw,) = read("gt3x", files.zipped(members | {"calibration.json": '{"isCalibrated": false}'}))
    assert "calibration is not applied" in doubts(raw)


def calibrated(written):
    return (100 * written - files.OFFSETS) / files.GAINS


@pytest.mark.parametrize(("newline", "rate"), [("\r\n", "85.7"), ("\n", "85,7")])
def test_geneactiv_values_and_times(read, newline, rate):
    written = np.r_[counts(1199), [[-2048, 2047, -1]]]
    pages = files.geneactiv_pages(written, rate=rate, start_s=START_S + 0.5)
    (raw,) = read("bin", files.geneactiv(pages, newline, rate=rate))
    assert_allclose(values(raw), calibrated(written), atol=2e-6)
    assert_allclose(seconds(raw), 0.5 - 3600 + np.arange(1200) * 3.5 / 300, atol=1e-6, rtol=0)
    assert raw.clock.written(raw.signal.timing.start_s) == "2024-02-28T23:59:50.500+01:00"
    assert raw.signal.doubts == ()


@pytest.mark.parametrize(("cut", "kept"), [(3, 899), (20, 898), (3600, 600), (3700, 600)])
def test_geneactiv_that_is_cut_off_keeps_its_whole_samples(read, cut, kept):
    (raw,) = read("bin", files.geneactiv(files.geneactiv_pages(counts(900)))[:-cut])
    assert_allclose(values(raw), calibrated(counts(900)[:kept]), atol=2e-6)
    assert ["cut off" in doubt for doubt in raw.signal.doubts] == [True]


@pytest.mark.parametrize("page", [0, 2, 4])
@pytest.mark.parametrize(
    "change", [("2024-", "2042-"), ("-02-", "-13-"), ("85.7", "35.7"), ("006", "0G6"), ("006", "")]
)
def test_geneactiv_loses_only_a_damaged_page(read, page, change):
    pages = files.geneactiv_pages(counts(1500))
    pages[page] = pages[page].replace(*change, 1)
    (raw,) = read("bin", files.geneactiv(pages, zone="GMT"))
    kept = np.flatnonzero(np.arange(1500) // 300 != page)
    assert_allclose(values(raw), calibrated(counts(1500)[kept]), atol=2e-6)
    assert_allclose(seconds(raw), kept * 3.5 / 300, atol=1e-6)
    assert "damaged pages: 1." in doubts(raw)


def test_time_zones(read):
    texts = ["GMT -03:30", "GMT +01", "GMT", "05:45:00", "GMT +25:00", ""]
    hours = [each and each / timedelta(hours=1) for each in map(utc_offset_in, texts)]
    assert hours == [-3.5, 1, timedelta(0), 5.75, None, None]
    content = files.geneactiv(files.geneactiv_pages(counts(300)), zone="?")
    assert "--timezone" in doubts(read("bin", content)[0])
    (raw,) = read("bin", content, timezone="Asia/Tokyo")
    assert (seconds(raw)[0], raw.signal.doubts) == (-9 * 3600, ())


def paused(ending, length=600):
    """Two stretches of samples that start a year apart."""
    starts_s = [START_S, START_S + YEAR_S]
    if ending == "cwa":
        parts = [files.cwa_blocks(counts(length), start_s=s, true_hz=98.7) for s in starts_s]
        return files.cwa(parts[0] + parts[1])
    if ending == "bin":
        parts = [files.geneactiv_pages(counts(length), start_s=s) for s in starts_s]
        return files.geneactiv(parts[0] + parts[1], zone="GMT")
    parts = [files.gt3x_seconds(counts(length), start_s=s) for s in starts_s]
    return files.gt3x(parts[0] + parts[1])


@pytest.mark.parametrize("ending", ["cwa", "gt3x", "bin"])
def test_a_gap_of_a_year_costs_no_memory(read, ending):
    content = paused(ending)
    tracemalloc.start()
    (raw,) = read(ending, content)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 5e6
    assert len(raw.signal) == 1200
    assert_allclose(raw.signal.timing.gaps_s[:, 1] - START_S, [YEAR_S], atol=1e-3, rtol=0)


@pytest.mark.parametrize("ending", ["cwa", "gt3x", "bin"])
def test_batches_leave_no_trace(read, monkeypatch, ending):
    content = paused(ending, 18_000)
    (whole,) = read(ending, content)
    monkeypatch.setattr(batches, "BATCH_BYTES", 3001)
    (cut,) = read(ending, content)
    assert (len(cut.signal), cut.signal.doubts) == (36_000, whole.signal.doubts)
    assert_array_equal(seconds(cut), seconds(whole))
    assert_array_equal(values(cut), values(whole))


def test_gt3x_older_layout_across_batches(read, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 300)
    members = {"activity.bin": files.gt3x_packed(counts(333)), "info.txt": files.gt3x_info()}
    (raw,) = read("gt3x", files.zipped(members))
    assert_array_equal(values(raw), counts(333) / 256)
    assert_allclose(seconds(raw), np.arange(333) / 30, atol=1e-6)


@pytest.mark.parametrize("ending", ["cwa", "gt3x", "bin"])
def test_options_outrank_the_file(read, ending):
    (raw,) = read(ending, paused(ending), rate_hz=50, acc_unit="mg")
    assert_allclose(seconds(raw), np.arange(1200) / 50, atol=1e-3)
    assert raw.unit == "mg"


ONE_SECOND = files.gt3x_seconds(counts(30))
REFUSED = [
    ("cwa", b"", "header of an Axivity file"),
    ("cwa", files.cwa([]), "no samples"),
    ("cwa", files.cwa([b"AX" * 256]), "damaged blocks: 1"),
    ("gt3x", files.gt3x(ONE_SECOND)[:-30], "damaged or cut off"),
    ("gt3x", files.zipped({"info.txt": ""}), "log.bin or activity.bin"),
    ("gt3x", files.gt3x([files.gt3x_record(9, START_S, bytes(12))]), "activity counts, not raw"),
    ("gt3x", files.gt3x(ONE_SECOND, Sample_Rate="1e9"), "sample rate"),
    ("gt3x", files.gt3x(ONE_SECOND, Sample_Rate=80), "no second at 80 Hz"),
    ("gt3x", files.gt3x(ONE_SECOND, Serial_Number="XYZ"), "how many counts make 1 g"),
    ("gt3x", files.gt3x([files.gt3x_record(3, START_S, b"")] * 2000), "records a second"),
    ("gt3x", files.gt3x([b"\1" * 17 * 2**20]), "16 MiB of its log is damaged"),
    ("bin", b"\x7fELF" * 99, "not a GENEActiv file"),
    ("bin", files.geneactiv([]), "no samples"),
    ("bin", files.geneactiv([]).replace(b"25875", b"0"), "gains and offsets"),
]


@pytest.mark.parametrize(("ending", "content", "cause"), REFUSED, ids=[row[2] for row in REFUSED])
def test_refusals_name_the_file_and_the_cause(read, ending, content, cause):
    with pytest.raises(HarkenError, match=f"wrist.{ending}: .*{cause}"):
        read(ending, content)


#: Where in a part to write, how many bytes to take out, and what to put in.
EDITS = st.lists(
    st.tuples(
        st.integers(0, 99),
        st.integers(0, 40) | st.integers(0, 4000),
        st.integers(0, 4),
        st.binary(max_size=4) | st.text("0123456789:-.\n", max_size=4).map(str.encode),
    ),
    min_size=1,
    max_size=6,
)


def edited(parts, edits):
    parts = list(parts)
    for number, position, removed, added in edits:
        part = parts[number % len(parts)]
        position %= len(part) + 1
        parts[number % len(parts)] = part[:position] + added + part[position + removed :]
    return parts


def assert_read_or_refused(read, ending, content):
    try:
        streams = read(ending, content)
    except HarkenError as error:
        assert f"wrist.{ending}: " in str(error)
        return
    for raw in streams:
        assert len(raw.signal) and np.isfinite(values(raw)).all()
        assert (np.diff(seconds(raw)) > 0).all()
        assert raw.clock.written(raw.signal.end_s)


CWA = files.cwa_blocks(counts(400, 6), scales=4 << 13)
LOG = [files.gt3x_record(21, START_S, bytes.fromhex("0000370000004009"))]
LOG += files.gt3x_imu([counts(9, 7)] * 2) + files.gt3x_seconds(counts(90), packed=True)
BIN = [files.geneactiv_header(3), *files.geneactiv_pages(counts(900))]


@given(EDITS, st.booleans())
def test_fuzzed_cwa(read, edits, sealed):
    blocks = edited(CWA, edits)
    if sealed:
        blocks = [files.cwa_sealed(block.ljust(512)) for block in blocks]
    assert_read_or_refused(read, "cwa", files.cwa(blocks))


@given(EDITS, st.booleans())
def test_fuzzed_gt3x(read, edits, sealed):
    info, *log = edited([files.gt3x_info().encode(), *LOG], edits)
    if sealed:
        log = [files.gt3x_record(r[1], int.from_bytes(r[2:6], "little"), r[8:-1]) for r in log]
    assert_read_or_refused(read, "gt3x", files.zipped({"info.txt": info, "log.bin": b"".join(log)}))


@given(EDITS)
def test_fuzzed_geneactiv(read, edits):
    assert_read_or_refused(read, "bin", b"".join(edited(map(str.encode, BIN), edits)))
