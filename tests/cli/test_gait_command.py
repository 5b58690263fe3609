import json
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from walker import walked

import harken

COLUMNS = ["time", *(f"acc_{axis} (m/s^2)" for axis in "xyz")]
WALK = walked(rate_hz=50)


def frame(table):
    return pl.DataFrame(table, COLUMNS, orient="row")


def dated(table, start):
    times = [(start + timedelta(seconds=s)).isoformat(timespec="milliseconds") for s in table[:, 0]]
    return frame(table).with_columns(time=pl.Series(times))


@pytest.fixture
def days(tmp_path):
    """A walk over midnight, a day without data, and a slower walk."""
    night = dated(WALK.table, datetime(2026, 3, 1, 23, 59, 45))
    noon = dated(walked(30, 80, rate_hz=50).table, datetime(2026, 3, 4, 12))
    pl.concat([night, noon]).write_csv(tmp_path / "days.csv")
    return tmp_path / "days.csv"


def test_json_is_on_the_files_own_time_axis(command):
    frame(WALK.table + np.array([1000, 0, 0, 0])).write_csv("walk.csv")
    result = json.loads(command("gait", "walk.csv", "--json").out)
    (bout,) = result["bouts"]
    assert result["steps"] == 60
    assert result["contacts_s"] == pytest.approx(1000 + WALK.contacts_s, abs=0.03)
    assert (bout["start"], bout["end"]) == (result["contacts_s"][0], result["contacts_s"][-1])
    assert (round(bout["cadence_spm"]), bout["speed_mps"]) == (110, None)


def test_days_split_at_midnight_and_no_data_is_not_zero(command, days):
    result = json.loads(command("gait", days, "--json", "--timezone", "Asia/Tokyo").out)
    before = int((WALK.contacts_s < 15).sum())
    assert [day["steps"] for day in result["days"]] == [before, 60 - before, None, 30]
    assert result["days"][3]["date"] == "2026-03-04"
    assert result["days"][3]["cadence_spm"] == pytest.approx(80, abs=1)
    assert result["origin"] == "2026-03-01T23:59:45.000+09:00"
    assert result["bouts"][0]["start"].startswith("2026-03-01T23:59:50.1")
    assert result["contacts_s"][0] == pytest.approx(WALK.contacts_s[0], abs=0.03)


def test_frames_go_in_and_come_out():
    gait = harken.analyze_gait(frame(WALK.table), height_m=1.7)
    assert gait.to_frame().to_dicts() == gait.to_dict()["bouts"]
    assert gait.contacts_frame()["contact_s"].to_list() == gait.contacts_s.tolist()
    assert gait.days_frame().select("date", "steps").rows() == [(None, 60)]


def test_the_summary_and_the_report(command, days, tmp_path):
    result = command("gait", days, "--height", 1.7, "--report", "gait.html")
    page = (tmp_path / "gait.html").read_text()
    for text in (result.out, page):
        assert "90 steps in 2 bouts" in text
        assert "only for a device on the lower back" in text
        assert "Speed, m/s" in text
    assert page.count("data:image/svg+xml") == 3


def test_no_walking_is_no_error(command, tmp_path):
    frame(WALK.table[:200]).write_csv("rest.csv")
    result = command("gait", "rest.csv", "--json", "--report", "rest.html")
    found = json.loads(result.out)
    assert (result.code, found["steps"], found["contacts_s"], found["bouts"]) == (0, 0, [], [])
    assert "no walking found" in (tmp_path / "rest.html").read_text()


def test_a_predictions_report_has_daily_steps_and_cadence(command, days, tmp_path):
    assert command("predict", "waist", days, "--report", "days.html").code == 0
    page = (tmp_path / "days.html").read_text()
    assert "Cadence by day" in page
    assert '<td>Wed 2026-03-04</td><td class="number">30</td>' in page


def test_bad_input_is_refused_with_a_way_out(command):
    frame(WALK.table - np.array([0, 9.80665, 0, 0])).write_csv("linear.csv")
    without_gravity, in_cm = (command("gait", "linear.csv", "--height", h) for h in (1.72, 172))
    assert (without_gravity.code, in_cm.code) == (2, 2)
    assert "needs acceleration with gravity" in without_gravity.err
    assert "pass 1.72" in in_cm.err
