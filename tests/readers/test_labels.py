import numpy as np
import pandas as pd
import polars as pl
import pytest

import harken
from harken import Episode, HarkenError, HarkenWarning

HEADER = "recording,subject,start,end,label\n"
VALUES = np.random.default_rng(0).normal([0, 0, 9.8], 0.1, (1000, 3))
CLOCKS = {
    "seconds": np.arange(1000) / 50,
    "ms": np.arange(1000) * 20,
    "1970": 1_772_366_400_000 + np.arange(1000) * 20,
    "wall": np.datetime64("2026-03-01T12:00") + np.arange(1000) * np.timedelta64(20, "ms"),
}


def load(folder, labels, clock="seconds", **options):
    name = "time (ms)" if clock == "ms" else "time"
    pl.DataFrame({name: CLOCKS[clock], **dict(zip("xyz", VALUES.T, strict=True))}).write_csv(
        folder / "007.csv"
    )
    (folder / "labels.csv").write_text(labels, encoding="utf-8")
    return harken.load_dataset(folder, **options)


@pytest.mark.parametrize(
    ("clock", "labels"),
    [
        ("seconds", HEADER + "007,ana,2.5,10,walking"),
        (
            "seconds",
            "\ufeffMy labels\n\nLabel;End (s);Start (s);Subject;Recording\nwalking "
            ";10;2,5;ana;007.CSV\n;;;;",
        ),
        ("ms", HEADER + "007,ana,2500,10000,walking"),
        ("ms", HEADER + "007,ana,2.5,10,walking"),
        ("1970", HEADER + "007,ana,1772366402500,1772366410000,walking"),
        ("1970", HEADER + "007,ana,2026-03-01T13:00:02.5+01:00,2026-03-01T12:00:10Z,walking"),
        ("wall", HEADER + "007,ana,2026-03-01 12:00:02.5,2026-03-01 12:00:10,walking"),
        ("wall", HEADER + "007,ana,2.5,10,walking"),
        ("wall", HEADER + "007,ana,01/03/2026 12:00:02.5,01/03/2026 12:00:10,walking"),
        ("wall", HEADER + "007,ana,3/1/26 12:00:02.5 PM,3/1/26 12:00:10 PM,walking"),
        ("wall", HEADER + "007,ana,12:00:02.5,12:00:10,walking"),
        ("wall", HEADER + "007,ana,46082.50002893518,46082.50011574074,walking"),
        ("seconds", HEADER + "7,ana,0:02.5,0:10,walking"),
        ("seconds", "File,Person,From,To,Activity\n007,ana,0:00:02.5,0:00:10,walking"),
        ("seconds", HEADER.replace("\n", ",offset_s\n") + "007,ana,62.5,70,walking,-60"),
        ("seconds", HEADER.replace("\n", ",offset_s\n") + "007,ana,2.5,10,walking,"),
        ("ms", 'recording,subject,start (ms),end (ms),label\n007,ana,2500,"10,000",walking'),
    ],
)
def test_labels_land_on_the_same_time_however_it_is_written(clock, labels, tmp_path):
    (item,) = load(tmp_path, labels, clock)
    assert (item.recording.name, item.subject, item.episodes[0].label) == ("007", "ana", "walking")
    assert np.allclose(item.episodes.spans_s - item.recording.start_s, [[2.5, 10]])


def test_a_row_without_times_covers_the_recording(tmp_path):
    (item,) = load(tmp_path, HEADER + "007,ana,,,sitting")
    assert item.episodes == (Episode(0, pytest.approx(20), "sitting"),)


def test_a_name_is_the_same_however_its_accents_are_encoded(tmp_path):
    dataset = load(tmp_path, HEADER + "007,Zo\u00eb,0,2,walking\x00\n007,Zoe\u0308,2,4,walking")
    assert (dataset.subjects, dataset.activities) == (["Zo\u00eb"], ["walking"])


def test_case_does_not_split_a_label_or_hide_a_fall(tmp_path):
    rows = "007,Ana,0,2,Walking\n007,ana,2,4,walking\n007.csv,Ana,4,6,Walking\n007,Ana,8,8,FALL"
    dataset = load(tmp_path, HEADER + rows)
    assert (dataset.activities, dataset.subjects, dataset.fall_count) == (["Walking"], ["Ana"], 1)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (HEADER, "no labels"),
        ("recording,start,end,label\n007,0,5,a", "subject is missing"),
        (HEADER + "007,ana,0,5,a\n007,ana,15,45,b", "line 3: the label b lies outside 007"),
        (HEADER + "007,ana,5,2,a", "not after the start"),
        (HEADER + "007,ana,5,,a", "both start and end"),
        (HEADER + "007,ana,,,a\n007,ana,1,2,b", "has other rows"),
        (HEADER + "007,ana,0,5,\n", "label is empty"),
        (HEADER + "007,ana,0,NaN,a", "not a number"),
        (HEADER + "007,ana,0,5,a\n007,ben,5,9,a", "several subjects"),
        (HEADER + "../007,ana,0,5,a", "is not in"),
        (HEADER + "007,ana,2026-03-01 12:00,2026-03-01 12:01,a", "plain numbers"),
        (
            HEADER.replace("\n", ",offset_s\n") + "007,ana,0,5,a,2\n007,ana,5,9,b,",
            "offset_s is empty",
        ),
        (
            HEADER.replace("end", "end (ms)").replace("start", "start (ms)")
            + '007,ana,0,"9,000",a',
            "ambiguous",
        ),
    ],
)
def test_bad_labels_are_refused_with_the_cause(labels, message, tmp_path):
    with pytest.raises(HarkenError, match=rf"labels\.csv.*{message}"):
        load(tmp_path, labels)


def test_a_zone_on_one_side_only_needs_the_option(tmp_path):
    labels = HEADER + "007,ana,2026-03-01T11:00:02Z,2026-03-01T11:00:10Z,a"
    with pytest.raises(HarkenError, match="--timezone"):
        load(tmp_path, labels, "wall")
    (item,) = load(tmp_path, labels, "wall", timezone="Europe/Madrid")
    assert item.episodes[0].start_s - item.recording.start_s == 2


def test_labels_in_a_workbook_read_alike(tmp_path):
    (expected,) = load(
        tmp_path, HEADER + "007,ana,2026-03-01 12:00:02.5,2026-03-01 12:00:10,a", "wall"
    )
    pl.read_csv(tmp_path / "labels.csv", try_parse_dates=True).write_excel(tmp_path / "Labels.xlsx")
    (tmp_path / "labels.csv").unlink()
    assert harken.load_dataset(tmp_path).items[0].episodes == expected.episodes


def test_inspect_draws_labels_that_miss_their_recording(tmp_path):
    with pytest.raises(HarkenError, match="inspect --report"):
        load(tmp_path, HEADER + "007,<b>,0,5,a\n007,<b>,15,45,<script>")
    (described,) = harken.inspect(tmp_path, report=tmp_path / "page.html")["recordings"]
    assert (described["labels_outside"], described["labelled_s"]["<script>"]) == (1, 30)
    page = (tmp_path / "page.html").read_text()
    assert "1 of 2 labels lie outside" in page and "<script>" not in page and "<b>" not in page
    # The label runs from a third of the drawing to its end, over the signal too.
    assert page.count('x="33.333%" width="66.667%"') == 2


def test_a_recording_without_labels_is_named(tmp_path):
    (tmp_path / "forgotten.csv").touch()
    with pytest.warns(HarkenWarning, match="forgotten.csv"):
        load(tmp_path, HEADER + "007,ana,0,5,a")


def test_recordings_and_labels_can_come_from_memory():
    labels = pd.DataFrame(
        {"recording": ["a"], "subject": [7], "start": [1], "end": [4.5], "label": ["x"]}
    )
    (item,) = harken.load_dataset({"a": VALUES}, labels, rate_hz=50)
    assert (item.subject, item.episodes) == ("7", (Episode(1, 4.5, "x"),))
