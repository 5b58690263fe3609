import io
import re
import zipfile
from datetime import UTC, datetime, time

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from visiting import PERSON, signed_in, text_of
from watched import FALLS, HUB, START_S, config_of

import harken
from harken.data.clock import DAY_S
from harken.data.episodes import Episode, Episodes
from harken.monitor.config.schema import HomeConfig
from harken.monitor.dashboard.timeline_page import span_from
from harken.monitor.store import tables
from harken.monitor.store.removal import expire

TEACH = f"{PERSON}/timeline"


def unpacked(response, folder):
    zipfile.ZipFile(io.BytesIO(response.raise_for_status().content)).extractall(folder)
    return pl.read_csv(folder / "labels.csv")


def test_labels_and_verdicts_train_a_model(watch, tmp_path, database):
    watched = watch(config_of() | {"service": {"database": database}})
    up = ("lie_to_stand", 3), ("walking", 20)
    watched.play([("walking", 40), ("stand_to_sit", 3), ("sitting", 40), *(*FALLS, *up) * 3])
    daughter = signed_in(watched)
    daughter.submit(TEACH, at=START_S, start="10:00:45", end="10:01:20", label=" =Reading ")
    daughter.submit(TEACH, at=START_S, start="10:00:02", end="10:00:38", label="WALKING")
    for alert, verdict in zip(watched.get("/api/alerts"), ("false", "real", "real"), strict=True):
        daughter.submit(f"/alerts/{alert['id']}", verdict=verdict)
    assert daughter.reads(TEACH).count("Real or false?") == 2

    own = unpacked(daughter.get(f"{PERSON}/training-set"), tmp_path / "own")
    assert own["label"].to_list() == ["walking", "'=Reading", "fall", "fall", "other"]
    assert own["start"][1].startswith("2026-03-02T10:00:45") and {*own["labelled_by"]} == {"person"}
    filled = unpacked(watched.api.get(f"/api{PERSON}/training-set"), tmp_path / "filled")
    assert set(filled.filter(label="lying")["labelled_by"]) == {"model"}
    assert filled.filter(label="fall").height == 2
    model = harken.train(tmp_path / "filled")
    assert {"walking", "lying"} < set(model.recognizer.labels) and model.fall_detectors


def test_a_home_of_sensors_alone_can_be_taught(watch, tmp_path):
    watched = watch(devices={"hub": {"kind": "hub", "token": HUB}})
    for step in range(120):
        watched.send({"events": {"stove" if step < 60 else "sofa": step % 2}}, "hub")
        watched.wait(20, 20)
    daughter = signed_in(watched)
    assert "No fall sensor" in daughter.reads("/") and "Moving about" in daughter.reads(PERSON)
    daughter.submit(TEACH, at=START_S, start="10:00", end="10:20", label="cooking")
    daughter.submit(TEACH, at=START_S, start="10:20", end="10:39", label="resting")
    unpacked(daughter.get(f"{PERSON}/training-set"), tmp_path / "set")
    assert {"cooking", "resting"} <= set(harken.train(tmp_path / "set").recognizer.labels)


def test_labelled_readings_outlive_the_others_until_the_label_goes(watch, database):
    config = config_of(alerts={"lost_min": 1e6}) | {"service": {"database": database}}
    watched = watch(config)
    for script in ([("walking", 20)], FALLS, [("walking", 30)]):
        watched.play(script)
        watched.wait(1500, 100)
    daughter, service = signed_in(watched), watched.service
    page = daughter.submit(TEACH, at=START_S, start="10:00:05", end="10:00:10", label="sweeping")
    daughter.submit(f"/alerts/{watched.get('/api/alerts')[0]['id']}", verdict="real")
    before = watched.count(tables.samples)
    expire(service.journal, service.config, watched.now_s + 8 * DAY_S)
    assert watched.count(tables.samples) == before - 30
    removed = daughter.submit(f"{PERSON}/" + re.search(r"labels/\w+/remove", page.text)[0])
    assert "Sweeping" not in text_of(removed)
    assert watched.count(tables.samples) == before - 50
    watched.api.delete(f"/api{PERSON}/data").raise_for_status()
    assert watched.count(tables.samples) == 0


@pytest.mark.parametrize(
    ("start", "end", "label", "cause"),
    [
        ("10:00:09", "10:00:01", "x", "must follow the start"),
        ("10:00", "10:00", "x", "must follow the start"),
        ("10:30", "10:40", "x", "has not come yet"),
        ("10:00", "10:00:10", "  ", "Say what they were doing"),
        ("soon", "10:00:10", "x", "makes no sense"),
    ],
)
def test_a_bad_label_is_refused_with_its_cause(watch, start, end, label, cause):
    watched = watch()
    response = signed_in(watched).submit(TEACH, at=START_S, start=start, end=end, label=label)
    assert response.status_code == 422 and cause in text_of(response)
    assert not watched.count(tables.labels)


@pytest.mark.parametrize(
    ("shown", "start", "end", "from_utc", "hours"),
    [
        ("2025-10-26T00:00", time(2, 10), time(2, 40), "2025-10-26T00:10", 0.5),
        ("2025-10-26T01:00", time(2, 10), time(2, 40), "2025-10-26T01:10", 0.5),
        ("2025-10-26T00:00", time(2, 50), time(2, 20), "2025-10-26T00:50", 0.5),
        ("2025-10-26T06:00", time(23), time(7, 30), "2025-10-25T21:00", 9.5),
        ("2025-06-01T21:00", time(23), time(7), "2025-06-01T21:00", 8),
    ],
)
def test_a_label_may_cross_midnight_and_a_change_of_the_clocks(shown, start, end, from_utc, hours):
    def seconds(text):
        return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()

    config = HomeConfig.model_validate({"timezone": "Europe/Madrid", "notify": ["a"]}, strict=False)
    expected_s = seconds(from_utc), seconds(from_utc) + 3600 * hours
    assert span_from(start, end, seconds(shown), config) == expected_s


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 10)), max_size=6))
def test_the_latest_label_holds(spans):
    episodes, expected = Episodes([Episode(0, 40, "found")]), ["found"] * 40
    for number, (start, length) in enumerate(spans):
        episodes = episodes.under(Episode(start, start + length, str(number)))
        expected[start : start + length] = [str(number)] * length
    assert [e.label for e in episodes for _ in range(e.duration_s)] == expected
