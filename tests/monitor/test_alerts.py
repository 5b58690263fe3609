"""Who is told, how often, and what is raised when nothing happens."""

from dataclasses import replace

import numpy as np
import pytest
from household import DAY, START_S, lived, readings_of
from servers import wait_for
from watched import BELT, FALLS, HUB, config_of

import harken
from harken.data.clock import DAY_S
from harken.data.units import Kind
from harken.datasets.simulation import simulate

HUB_ONLY = {"hub": {"kind": "hub", "token": HUB}}
HOUR_S = 3600


def stay_in_touch(watched, seconds, step_s=300):
    for _ in range(round(seconds / step_s)):
        watched.now_s += step_s
        watched.send({}, "hub")
    watched.wait(0)


def bridged(**home):
    own = {"devices": {}, "zigbee2mqtt": "zigbee2mqtt"} | home
    return config_of(**own) | {"mqtt": {"url": "mqtt://127.0.0.1"}}


def test_an_alert_repeats_and_passes_on_until_someone_answers(watch):
    watched = watch(alerts={"lost_min": 600})
    watched.play(FALLS)
    watched.wait(170)
    assert watched.told("neighbour") == []
    watched.wait(20)
    assert len(watched.told("neighbour")) == 1
    assert "Nobody has acknowledged this yet" in watched.received[-1].body

    link = next(m for m in watched.received if m.contact == "neighbour").link
    assert "Acknowledge as neighbour" in watched.api.get(link).text
    assert watched.get("/api/alerts")[0]["open"]
    watched.api.post(link).raise_for_status()
    watched.wait(0)
    assert watched.get("/api/alerts")[0]["acknowledged_by"] == "neighbour"
    assert watched.told()[-1].endswith("(acknowledged)")
    count = len(watched.received)
    watched.restart()
    watched.wait(900, 10)
    assert len(watched.received) == count


def test_an_open_alert_goes_on_being_told_after_a_restart(watch):
    watched = watch(alerts={"lost_min": 600})
    watched.play(FALLS)
    watched.restart(after_s=600)
    watched.wait(1)
    assert len(watched.told("neighbour")) == 1


def test_a_contact_that_cannot_be_reached_is_passed_over_at_once_and_told_later(watch):
    watched = watch()
    watched.down.add("daughter")
    watched.play(FALLS)
    wait_for(lambda: watched.wait(1) or watched.told("neighbour"))
    watched.wait(61)
    assert watched.api.get("/healthz").json() == {"failing": ["delivery"]}
    watched.close()
    watched.down.clear()
    watched.start()
    assert watched.told()[0] == "Fall"
    assert watched.api.get("/healthz").is_success


def test_a_new_home_has_the_fixed_silence_limit_and_its_last_room(watch):
    watched = watch(devices=HUB_ONLY, sensors={"pir": {"room": "Kitchen"}}, alerts={"silence_h": 4})
    watched.send({"events": {"pir": "on"}}, "hub")
    stay_in_touch(watched, 3.9 * HOUR_S)
    home = watched.get("/api/homes/flat")
    assert (home["last_room"], home["alerts"]) == ("Kitchen", [])
    assert home["silence_alarm_at"] == "2026-03-02T14:00:00+01:00"
    stay_in_touch(watched, 600)
    assert watched.alerts() == ["Unusual silence"]
    assert "since 10:00 on 2 Mar. The last was at: Kitchen." in watched.received[0].body
    watched.send({"events": {"pir": "off"}}, "hub")
    watched.wait(3)
    assert watched.alerts() == ["Unusual silence, moving again"]
    assert watched.get("/api/alerts")[0]["open"]


def live_through(watched, item):
    for time_s, sensor, value in readings_of(item.recording):
        watched.now_s = time_s
        watched.send({"events": {sensor: value}}, "hub")
    watched.wait(0)


def test_a_learned_limit_is_shorter_and_an_odd_day_goes_in_the_digest(watch):
    rules = {"lost_min": 1e5, "silence_h": 20}
    watched = watch(now_s=START_S, devices=HUB_ONLY, timezone="UTC", alerts=rules)
    late = [(hour + 3.5 * (6 < hour < 9), *rest) for hour, *rest in DAY if not 9 < hour < 13]
    live_through(watched, lived(9, changed={8: late}))
    watched.wait(700, 100)
    for _ in range(10):
        watched.chores.sum_up_days()
    watched.wait(0)
    days = watched.get("/api/homes/flat/people/resident/days")
    assert len(days) == 9
    assert 7.5 < days[3]["routine"]["sleep_h"] < 9
    assert "up late" in days[8]["routine"]["departures"]
    assert watched.alerts() == ["Unusual day"]

    watched.now_s = START_S + 9 * DAY_S + 7.5 * HOUR_S
    for value in (1, 0):
        watched.send({"events": {"kitchen": value}}, "hub")
    watched.wait(2 * HOUR_S, 600)
    watched.chores.learn_limits()
    watched.wait(9 * HOUR_S, 3600)
    assert "Unusual silence" in watched.alerts()
    (digest,) = [m for m in watched.received if m.title.endswith("1 notice")]
    assert "was unusual: up late" in digest.body


def test_a_lost_home_is_one_alert_and_a_lost_device_a_notice(watch):
    watched = watch(devices=HUB_ONLY | {"belt": {"kind": "wearable", "token": BELT}})
    watched.send({"events": {"hall": 1, "door": 0}}, "hub")
    stay_in_touch(watched, 900)
    assert (watched.alerts(), watched.received) == (["Quiet sensor"], [])
    watched.wait(700, 10)
    assert watched.alerts() == ["Quiet sensor", "Contact lost"]
    watched.answer_all()
    watched.wait(HOUR_S, 60)
    assert len(watched.alerts()) == 2


def test_a_lost_broker_is_one_alert_for_all_its_homes(watch):
    config = bridged(devices={"belt": {"kind": "wearable"}}, zigbee2mqtt="a")
    config["homes"]["other"] = config["homes"]["flat"] | {"zigbee2mqtt": "b"}
    watched = watch(config)
    watched.service.outages.broker_is_connected = False
    watched.wait(1800, 30)
    assert watched.alerts() == ["MQTT broker lost"]


def test_a_pause_stops_silence_and_loss_but_not_a_fall(watch):
    watched = watch(alerts={"silence_h": 1})
    paused = watched.api.put("/api/homes/flat/pause", json={"until": "2026-03-02T15:00"})
    assert paused.json()["paused_until"] == "2026-03-02T15:00:00+01:00"
    watched.restart()
    watched.wait(4 * HOUR_S, 600)
    assert watched.alerts() == []
    watched.play(FALLS)
    assert watched.alerts() == ["Fall"]
    watched.wait(1.1 * HOUR_S, 60)
    assert watched.alerts()[1:] == ["Contact lost"]


def test_a_wearable_on_a_table_is_a_notice_in_waking_hours(watch):
    watched, rng = watch(alerts={"not_worn_min": 5, "digest_at": "10:20"}), np.random.default_rng(0)
    for _ in range(130):
        flat = (rng.normal(0, 0.01, (200, 3)) + np.array([0, 0, 9.81])).tolist()
        watched.now_s += 10
        watched.send({"time": watched.now_s - 10, "rate_hz": 20, "acc": flat})
    watched.wait(0)
    assert (watched.alerts(), watched.told()) == (["Not worn"], ["1 notice"])
    (person,) = watched.get("/api/homes/flat")["people"]
    assert (person["activity"], person["falls_watched"]) == ("not_worn", False)


def test_zigbee_repeats_and_retained_states_are_no_movement(watch):
    watched = watch(bridged(alerts={"silence_h": 2}))
    watched.publish("zigbee2mqtt", "hall", {"occupancy": True}, retained=True)
    assert watched.get("/api/homes/flat")["last_movement"] is None
    watched.publish("zigbee2mqtt", "front door", {"contact": True, "battery": 90})
    assert watched.get("/api/homes/flat")["last_movement"] is None
    watched.now_s += 60
    for _ in range(5):
        watched.publish("zigbee2mqtt", "front door", {"contact": False})
        watched.publish("zigbee2mqtt", "front door", {"battery": 90})
        watched.publish("zigbee2mqtt", "front door/set", {"contact": True})
        watched.wait(1500, 500)
    assert watched.get("/api/homes/flat")["last_movement"] == "2026-03-02T10:01:00+01:00"
    assert watched.alerts() == ["Unusual silence"]


def test_a_bridge_that_goes_offline_loses_the_home(watch):
    watched = watch(bridged())
    watched.publish("zigbee2mqtt", "hall", {"occupancy": True})
    watched.publish("zigbee2mqtt", "bridge/state", {"state": "offline"})
    watched.wait(700, 50)
    assert watched.alerts() == ["Contact lost"]


@pytest.mark.parametrize(
    ("entity", "is_movement"),
    [
        ("binary_sensor/hall_motion", True),
        ("binary_sensor/hall_motion_battery", False),
        ("light/porch", False),
    ],
)
def test_statestream_counts_only_what_people_set_off(watch, entity, is_movement):
    config = bridged(statestream="ha")
    del config["homes"]["flat"]["zigbee2mqtt"]
    watched = watch(config)
    for state in (b"off", b"unavailable", b"on"):
        watched.now_s += 1
        watched.publish("ha", f"{entity}/state", state)
    assert bool(watched.get("/api/homes/flat")["last_movement"]) == is_movement


def test_a_homes_model_gives_what_predict_live_gives(watch, home_model, tmp_path):
    harken.save_model(home_model, tmp_path / "home.harken")
    day = lived(1, seed=5)
    watched = watch(
        now_s=START_S,
        timezone="UTC",
        devices=HUB_ONLY,
        people={"resident": {"model": "home.harken"}},
    )
    for time_s, sensor, value in readings_of(day.recording):
        watched.now_s = time_s
        watched.send({"events": {sensor: value}}, "hub")
    watched.wait(0)
    served = watched.get(
        "/api/homes/flat/people/resident/episodes", start="2026-03-02T00:00", end="2026-03-03T00:00"
    )
    expected = harken.predict(home_model, day.recording, live=True).episodes
    assert [(e["label"], e["start"][11:19]) for e in served] == [
        (e.label, day.recording.clock.written(e.start_s)[11:19]) for e in expected
    ]


def test_a_stream_that_the_model_needs_and_never_gets_is_a_notice(watch, people, quick, tmp_path):
    def with_gyroscope(recording):
        (acc,) = recording.streams
        return replace(recording, streams=(acc, replace(acc, kind=Kind.ANGULAR_RATE)))

    items = tuple(replace(each, recording=with_gyroscope(each.recording)) for each in people)
    model = harken.train(replace(people, items=items), settings=quick["default"])
    harken.save_model(model, tmp_path / "own.harken")
    watched = watch(people={"resident": {"model": "own.harken"}})
    watched.play([("walking", 70)])
    (alert,) = watched.get("/api/alerts")
    assert "needs angular rate, and belt sends none" in alert["text"]
    watched.play(with_gyroscope(simulate([("walking", 10)]).recording))
    assert watched.alerts() == ["Quiet sensor, over"]
