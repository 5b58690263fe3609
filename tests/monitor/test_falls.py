"""From readings to a fall alert, whatever happens to them on the way."""

import random
from dataclasses import replace
from datetime import datetime

import pytest
from watched import BELT, FALLS, config_of

import harken
from harken.datasets.simulation import simulate
from harken.methods.falls import FallDetector
from harken.monitor.replay import messages_of
from harken.monitor.store import tables

IMPACT_S = 15.55


def messages(script, start_s):
    return [message for _, message in messages_of(simulate(script).recording, start_s)]


def send_live(watched, messages, device="belt"):
    for message in messages:
        watched.now_s += 1
        watched.send(message, device)
    watched.wait(0)


def test_a_fall_is_told_at_once_and_then_marked_still_down(watch):
    watched = watch(people={"resident": {"name": "The resident"}})
    start_s = watched.play([*FALLS, ("lying", 30)])
    assert watched.told() == ["Fall", "Fall, still down"]
    assert watched.received[0].body.startswith("The resident has fallen at 10:00 on 2 Mar.")
    (alert,) = watched.service.engine.book.of("flat")
    assert alert.since_s - start_s == pytest.approx(IMPACT_S, abs=0.6)
    assert alert.raised_s - start_s < IMPACT_S + FallDetector.delay_s + 1.5


def test_getting_up_does_not_close_the_alert(watch):
    watched = watch()
    watched.play([*FALLS, ("lie_to_stand", 3), ("walking", 25)])
    (alert,) = watched.get("/api/alerts")
    assert (alert["status"], alert["open"]) == ("moving again", True)


def test_daily_life_raises_nothing(watch):
    watched = watch()
    watched.play([("walking", 20), ("stand_to_sit", 3), ("sitting", 20), ("sit_to_lie", 4)] * 2)
    assert watched.alerts() == []


def test_a_hard_impact_and_then_nothing_is_a_possible_fall_until_the_rest_comes(watch):
    watched = watch()
    every = messages(FALLS, watched.now_s)
    every[15]["acc"], rest = every[15]["acc"][:29], every[15] | {"acc": every[15]["acc"][29:]}
    send_live(watched, every[:16])
    watched.wait(5)
    assert watched.alerts() in (["Possible fall"], ["Fall"])
    watched.wait(40)
    assert watched.alerts()[0].endswith("no data since")
    for message in [rest, *every[16:]]:
        watched.send(message)
    watched.wait(1)
    assert [alert["kind"] for alert in watched.get("/api/alerts")] == ["fall"]


def test_a_backlog_that_follows_newer_readings_still_reaches_the_detector(watch):
    watched = watch()
    every = messages([*FALLS, ("lying", 100)], watched.now_s)
    send_live(watched, every[:5])
    watched.wait(75)
    send_live(watched, every[80:90])
    assert watched.alerts() == []
    for message in every[5:80]:
        watched.send(message)
    watched.wait(1)
    assert watched.told()[0] == "Fall"


@pytest.mark.parametrize("error_s", [-1.77e9, -3 * 86_400, 3600, 5e8])
def test_a_wrong_device_clock_neither_hides_nor_misdates_a_fall(watch, error_s):
    watched = watch()
    start_s = watched.now_s
    send_live(watched, messages(FALLS, start_s + error_s))
    (alert,) = watched.service.engine.book.of("flat")
    assert alert.since_s - start_s == pytest.approx(IMPACT_S, abs=1)


def test_a_device_that_restarts_counts_from_zero_again(watch):
    watched = watch()
    send_live(watched, messages([("walking", 10)], 5000))
    watched.wait(5)
    send_live(watched, messages(FALLS, 0))
    assert watched.alerts() == ["Fall"]


@pytest.mark.parametrize("seed", range(3))
def test_repeats_and_reordering_change_no_episode(watch, seed):
    watched, rng, recording = watch(), random.Random(seed), simulate().recording
    start_s = watched.now_s
    timed = list(messages_of(recording, start_s))
    delayed = [(at_s + rng.uniform(0, 1.8), m) for at_s, m in timed + rng.sample(timed, 20)]
    for at_s, message in sorted(delayed, key=lambda each: each[0]):
        watched.now_s = start_s + at_s
        watched.send(message)
    watched.wait(30)
    assert_same_episodes(watched, harken.predict("waist", recording, live=True), start_s)
    assert watched.count(tables.samples) == len(timed)


def assert_same_episodes(watched, prediction, start_s, within_s=0.03):
    served = watched.get("/api/homes/flat/people/resident/episodes")
    served = served[:-1] + [e for e in served[-1:] if e["label"] != "no_data"]
    assert [each["label"] for each in served] == [each.label for each in prediction.episodes]
    starts_s = [datetime.fromisoformat(each["start"]).timestamp() - start_s for each in served]
    first_s = prediction.episodes[0].start_s
    assert starts_s == pytest.approx(
        [e.start_s - first_s for e in prediction.episodes], abs=within_s
    )


@pytest.mark.parametrize("name", ["default", "any-orientation", "boa-evchar", "gru-ecnn"])
def test_any_methods_model_gives_what_predict_live_gives(watch, request, name):
    stored = request.config.rootpath / "tests/methods/stored"
    path, recording = stored / f"v1-{name}.harken", harken.read(stored / "simulated.parquet")
    watched = watch(people={"resident": {"model": str(path)}})
    start_s = watched.play(recording)
    watched.wait(30)
    activities = replace(harken.load_model(path), fall_detectors=())
    expected = harken.predict(activities, recording, live=True)
    falls = harken.predict("waist", recording, live=True).episodes.falls
    assert falls
    episodes = type(expected.episodes)([*expected.episodes, *falls])
    assert_same_episodes(watched, replace(expected, episodes=episodes), start_s)


@pytest.mark.parametrize("crash_at", [3, 15, 17, 20, 24])
def test_a_crash_at_any_moment_leaves_one_alert(watch, crash_at):
    watched = watch()
    every = messages([*FALLS, ("lying", 10)], watched.now_s)
    send_live(watched, every[:crash_at])
    watched.restart(after_s=0.2)
    send_live(watched, every[crash_at - 2 :])
    assert [alert["kind"] for alert in watched.get("/api/alerts")] == ["fall"]
    assert watched.told().count("Fall") == 1
    assert watched.count(tables.samples) == len(every)


def test_episodes_tile_the_time_across_a_crash(watch):
    watched = watch()
    watched.play([("standing", 30), ("walking", 40)])
    watched.restart(after_s=600)
    watched.play([("lying", 40)])
    episodes = watched.get("/api/homes/flat/people/resident/episodes")
    assert [each["label"] for each in episodes[-4:]] == ["standing", "walking", "no_data", "lying"]
    assert [each["start"] for each in episodes[1:]] == [each["end"] for each in episodes[:-1]]


def test_two_devices_that_feel_one_fall_raise_one_alert(watch):
    watched = watch(devices={n: {"kind": "wearable", "token": BELT + n} for n in ("belt", "phone")})
    for message in messages(FALLS, watched.now_s):
        watched.send(message, "phone")
        send_live(watched, [message])
    assert watched.alerts() == ["Fall"]


def test_input_that_crashes_recognition_is_set_aside_and_stops_no_other_home(watch, monkeypatch):
    config = config_of()
    config["homes"]["other"] = config["homes"]["flat"] | {
        "devices": {"belt": {"kind": "wearable", "token": BELT + "2"}}
    }
    watched = watch(config)
    monkeypatch.setattr(watched.service.engine.homes["flat"].devices["belt"], "_pull", None)
    watched.play([("walking", 3)])
    assert watched.alerts() == ["Recognition failed"]
    watched.play(FALLS, home="other")
    watched.play(FALLS)
    falls = [each["home"] for each in watched.get("/api/alerts") if each["kind"] == "fall"]
    assert falls == ["flat", "other"]


def test_readings_in_the_wrong_unit_raise_an_alert_that_falls_are_not_watched(watch):
    watched = watch(devices={"belt": {"kind": "wearable", "token": BELT, "acc_unit": "mg"}})
    watched.play([("walking", 70)])
    assert watched.alerts() == ["Falls not watched"]
    assert "acc_unit" in watched.received[0].body
    assert not watched.get("/api/homes/flat")["people"][0]["falls_watched"]
