import re
from datetime import date, timedelta

import numpy as np
from servers import wait_for
from visiting import PERSON, signed_in, text_of
from watched import BELT, FALLS, HUB, config_of

from harken.data.episodes import NOT_WORN, Episode, Episodes
from harken.monitor.dashboard.trends import trends_of
from harken.monitor.demo.history import made_up_day
from harken.monitor.store import records
from harken.monitor.summaries import chart_of


def test_the_first_screen_never_takes_silence_or_an_answer_for_safety(watch):
    watched = watch()
    daughter = signed_in(watched)
    assert "No alerts, but falls are not being watched for resident" in daughter.reads("/")
    watched.play([("walking", 40)])
    assert "No sign that anyone needs help" in daughter.reads("/")
    assert "Walking since 10:00 Last movement just now Falls are being watched" in daughter.reads(
        "/"
    )
    watched.play([*FALLS, ("lying", 30)])
    for path in ("/", f"{PERSON}/week", "/status"):
        assert "1 alert needs an answer" in daughter.reads(path)
    (alert,) = watched.get("/api/alerts")
    daughter.submit(f"/alerts/{alert['id']}")
    assert "1 alert is answered, and not over" in daughter.reads("/")
    daughter.submit(f"/alerts/{alert['id']}", verdict="false")
    assert "No sign that anyone needs help" in daughter.reads("/")
    watched.wait(90)
    assert "No data" in (text := daughter.reads("/")) and "Falls are not being watched" in text


def test_an_alert_says_who_was_reached(watch):
    config = config_of()
    config["contacts"] |= {
        "son": {"urls": ["syslog://"]},
        "nurse": {"urls": ["json://127.0.0.1/n"]},
    }
    config["homes"]["flat"]["notify"] += ["son", "nurse"]
    watched = watch(config)
    watched.down.add("daughter")
    watched.play([*FALLS, ("lying", 3)])
    address, daughter = f"/alerts/{watched.get('/api/alerts')[0]['id']}", signed_in(watched)
    wait_for(lambda: watched.wait(1) or "neighbour , at 10:0" in daughter.reads(address))
    assert "daughter has not been reached yet" in (text := daughter.reads(address))
    assert "son has no address" in text and "nurse will be told if nobody answers" in text


def test_an_alert_can_be_judged_long_after(watch, database):
    config = config_of(alerts={"lost_min": 1e6, "silence_h": 1e6})
    watched = watch(config | {"service": {"database": database}})
    watched.play([*FALLS, ("lie_to_stand", 3), ("walking", 25)])
    watched.answer_all()
    watched.restart(20 * 86_400)
    (alert,) = watched.get("/api/alerts")
    page = signed_in(watched).submit(f"/alerts/{alert['id']}", verdict="real")
    assert "Marked as real by daughter" in text_of(page)
    assert watched.get("/api/alerts") == [alert | {"real": True, "judged_by": "daughter"}]


def test_sensors_show_their_rate_and_gaps(watch):
    devices = {"belt": {"kind": "wearable", "token": BELT}, "hub": {"kind": "hub", "token": HUB}}
    watched = watch(devices=devices, sensors={"hall": {"room": "Hall"}, "bed": {}})
    watched.play([("walking", 15), ("no_data", 120), ("walking", 15)])
    watched.send({"events": {"hall": "on"}}, "hub")
    watched.wait(1)
    text = signed_in(watched).reads("/homes/flat")
    assert "50 samples a second 1 gap in 24 hours 2 min from 10:00" in text
    assert "hall Hall Heard just now 1 report in 24 hours" in text
    assert "bed sensor Never heard" in text


def test_days_and_weeks_show_departures(watch):
    watched, rng = watch(), np.random.default_rng(0)
    home, today = watched.service.config.homes["flat"], date(2026, 3, 2)
    for ago in range(1, 40):
        summary = made_up_day(today - timedelta(ago), home, rng, is_poorly=ago == 3)[1]
        watched.service.journal.write([records.day_write("flat", "resident", summary)])
    watched.wait(0)
    daughter = signed_in(watched)
    for path in (PERSON, f"{PERSON}/week"):
        text = daughter.reads(path)
        assert "Fri 27 Feb: up often at night, less active, on the move less, few steps" in text
        assert all(name in text for name in ("Sleep", "Up at night", "Steps", "Cadence", "In bed"))
    assert re.search(
        r"Week from .* Mon 23 Feb [^M]*⚑.* Mon 16 Feb", daughter.reads(f"{PERSON}/trends", weeks=52)
    )
    assert "Fri 27 Feb" not in daughter.reads(f"{PERSON}/week", until="2026-02-20")
    assert "Nothing was recorded" in daughter.reads(PERSON, day="2025-10-26")


def test_a_day_with_the_device_left_off_is_no_departure():
    def summary(steps, worn_h):
        activities_s = {"sitting": 3600 * worn_h, NOT_WORN: 3600 * (24 - worn_h)}
        return {"activities_s": activities_s, "gait": {"steps": steps}, "routine": None}

    days = {date(2026, 1, n): summary(4000 + 30 * n, 14) for n in range(1, 20)}
    days |= {date(2026, 1, 20): summary(300, 2), date(2026, 1, 21): summary(300, 14)}
    assert trends_of(days, date(2026, 1, 21), 7).departures == {date(2026, 1, 21): ["few steps"]}


def test_a_days_chart_keeps_what_fills_each_ten_minutes():
    episodes = [(0, 700, "walking"), (700, 1300, "sitting"), (1300, 2400, "no_data")]
    chart = chart_of(Episodes(Episode(*each) for each in episodes), None, (0, 3000))
    assert [each[:3] for each in chart] == [(0, 600, "walking"), (600, 1200, "sitting")]


def test_names_stay_text(watch):
    odd = '<img src=x onerror="alert(1)">\u200c'
    devices = {"belt": {"kind": "wearable", "token": BELT}, "hub": {"kind": "hub", "token": HUB}}
    watched = watch(
        name=odd, people={"resident": {"name": odd}}, devices=devices, sensors={odd: {"room": odd}}
    )
    watched.send({"events": {odd: 1}}, "hub")
    start_s = watched.play(FALLS)
    daughter = signed_in(watched)
    daughter.submit(f"{PERSON}/timeline", at=start_s, start="10:00", end="10:00:20", label=odd)
    alert = f"/alerts/{watched.get('/api/alerts')[0]['id']}"
    for path in (
        "/",
        "/alerts",
        alert,
        "/homes/flat",
        PERSON,
        f"{PERSON}/timeline",
        f"{PERSON}/week",
    ):
        page = daughter.get(path).raise_for_status().text
        assert "&lt;img src=x" in page and "<img src=x" not in page and '"alert(1)' not in page
