"""What devices send, well formed or not."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from servers import write_config
from watched import BELT, config_of

from harken.data.errors import HarkenError
from harken.data.samples import Samples
from harken.data.units import GRAVITY_MPS2, Kind
from harken.monitor.config.loading import load_config
from harken.monitor.config.schema import WearableConfig
from harken.monitor.ingest.device_clock import DeviceClock
from harken.monitor.ingest.intake import DEVICE_BURST, Intake, TooFastError
from harken.monitor.ingest.messages import read_message
from harken.monitor.ingest.sensor_logger import read_sensor_logger
from harken.monitor.metrics import Metrics
from harken.monitor.watching.reorder import Reorder

NOW_S = 1.8e9
AS_BELT = {"Authorization": f"Bearer {BELT}"}


def wearable(**keys):
    return WearableConfig(kind="wearable", **keys)


def logged(**sensors):
    entries = [
        {"name": name.replace("_", " "), "time": int((NOW_S + n / 50) * 1e9), "values": values}
        for n in (1, 0, 2)
        for name, values in sensors.items()
    ]
    return {"messageId": 0, "sessionId": "s", "deviceId": "d", "payload": entries}


def xyz(z, start=""):
    return {
        start + axis: value
        for axis, value in zip("XYZ" if start else "xyz", (0, 0, z), strict=True)
    }


def test_both_forms_of_a_message_give_the_same_samples_in_si_units():
    device = wearable(acc_unit="g", gyr_unit="deg/s")
    even = {"time": 7, "rate_hz": 2, "acc": [[0, 0, 1]] * 2, "gyr": [[180, 0, 0]] * 2}
    timed = {
        "time": 7,
        "acc": [[0.5, 0, 0, 1], [0, 0, 0, 1]],
        "gyr": [[0, 180, 0, 0], [0.5, 180, 0, 0]],
    }
    for message in (even, timed):
        samples = read_message(message, device).samples
        assert samples[Kind.ACCELERATION].time_s.tolist() == [7, 7.5]
        assert samples[Kind.ACCELERATION].values[:, 2] == pytest.approx(GRAVITY_MPS2)
        assert samples[Kind.ANGULAR_RATE].values[:, 0] == pytest.approx(np.pi)


@pytest.mark.parametrize(
    ("keys", "sensors"),
    [
        ({}, {"accelerometer": xyz(1), "gravity": xyz(GRAVITY_MPS2), "light": {"lux": 3}}),
        ({}, {"accelerometer": xyz(1), "totalacceleration": xyz(1 + GRAVITY_MPS2)}),
        ({"platform": "ios"}, {"accelerometer": xyz(-1), "gravity": xyz(-GRAVITY_MPS2)}),
        ({"platform": "ios-standardised"}, {"accelerometer": xyz(1), "gravity": xyz(GRAVITY_MPS2)}),
        (
            {"platform": "ios", "placement": "wrist"},
            {
                "accelerometer": xyz(5),
                "wrist_motion": xyz(-1 / GRAVITY_MPS2, "acceleration")
                | xyz(-1, "gravity")
                | xyz(0, "rotationRate"),
            },
        ),
    ],
)
def test_sensor_logger_gives_acceleration_with_gravity_on_each_platform(keys, sensors):
    samples = read_sensor_logger(logged(**sensors), wearable(**keys)).samples[Kind.ACCELERATION]
    assert samples.time_s - NOW_S == pytest.approx([0, 0.02, 0.04], abs=1e-6)
    assert samples.values[:, 2] == pytest.approx(1 + GRAVITY_MPS2)


def test_a_bad_message_is_refused_with_its_cause_and_counted(watch):
    watched, row = watch(), [[0, 0, 9.8]]
    causes = {
        b"": "EOF",
        b"\xff\xfe": "expected value",
        b'{"time": 1, "rate_hz": 50, "acc": [[NaN, 0, 0]]}': "expected value",
        b"[" * 5000: "recursion",
        b"[]": "the message",
        json.dumps({"rate_hz": 50, "acc": row}).encode(): "time: it is needed",
        json.dumps({"time": 1.8e12, "rate_hz": 50, "acc": row}).encode(): "milliseconds",
        json.dumps({"time": 1, "acc": row}).encode(): "give rate_hz",
        json.dumps({"time": 1, "rate_hz": 50, "accel": row}).encode(): "accel",
        json.dumps({"time": 1, "rate_hz": 50, "acc": [[1e30, 0, 0]]}).encode(): "too large",
        json.dumps({"events": {"door": "ajar-ish"}}).encode(): "events.door",
        json.dumps(logged(accelerometer=xyz(1))).encode(): "turn on Gravity",
    }
    for payload, cause in causes.items():
        answer = watched.api.post("/api/readings", content=payload, headers=AS_BELT)
        assert (answer.status_code, cause in answer.json()["detail"]) == (422, True), answer.text
    assert f'outcome="bad"}} {len(causes)}.0' in watched.api.get("/metrics").text
    large = watched.api.post("/api/readings", content=b" " * (2**20 + 1), headers=AS_BELT)
    assert large.status_code == 413
    assert watched.api.post("/api/readings", json={}, headers=AS_BELT).status_code == 200


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    both = config_of(zigbee2mqtt="z", statestream="s") | {"mqtt": {"url": "mqtt://127.0.0.1"}}
    return load_config(write_config(tmp_path_factory.mktemp("config") / "home.toml", both))


def test_a_flood_is_cut_off(config):
    intake = Intake(config, lambda *_: True, Metrics())
    for _ in range(DEVICE_BURST):
        intake.from_device("flat", "belt", b"{}")
    with pytest.raises(TooFastError):
        [intake.from_device("flat", "belt", b"{}") for _ in range(DEVICE_BURST)]
    assert intake.from_bridge("flat", "zigbee2mqtt", "hall", b"{}", retained=False).arrival


WORDS = ["time", "rate_hz", "acc", "events", "payload", "name", "values", "x", "y", "z", "gravity"]
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(WORDS) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(WORDS), inner),
)


@given(ANY_JSON, st.text(min_size=1).filter(lambda topic: "/" not in topic))
def test_any_json_is_taken_or_refused_and_never_crashes(config, content, topic):
    intake, payload = Intake(config, lambda *_: True, Metrics()), json.dumps(content).encode()
    for read in (
        lambda: intake.from_device("flat", "belt", payload),
        lambda: intake.from_bridge("flat", "zigbee2mqtt", topic, payload, retained=False),
        lambda: intake.from_bridge(
            "flat", "statestream", f"a/{topic}/state", payload, retained=False
        ),
    ):
        try:
            arrival = read().arrival
        except HarkenError:
            continue
        assert not arrival or all(np.isfinite(s.values).all() for s in arrival.samples.values())


@given(st.lists(st.floats(0, 1.9), min_size=2, max_size=30))
def test_messages_delayed_within_the_window_come_out_in_order(delays_s):
    order, passed_s = Reorder(), []
    for at_s, second in sorted((n + delay_s, n) for n, delay_s in enumerate(delays_s)):
        passed_s += [t for samples in order.pull(at_s) for t in samples.time_s]
        samples = Samples(second + np.arange(50) / 50, np.zeros((50, 3), np.float32))
        assert not len(order.push(samples, at_s))
    passed_s += [t for samples in order.pull(np.inf) for t in samples.time_s]
    assert passed_s == pytest.approx(np.arange(50 * len(delays_s)) / 50)


@given(st.floats(-1e9, 1e9), st.floats(-2e-4, 2e-4))
def test_any_steady_clock_is_followed_and_its_readings_never_overlap(error_s, drift):
    clock, ends_s = DeviceClock(), [-np.inf]
    for second in range(900):
        first_s = NOW_S + error_s + second * (1 + drift)
        offset_s = clock.offset_for(first_s, first_s + 0.98, NOW_S + second + 1)
        assert first_s + offset_s > ends_s[-1]
        ends_s.append(first_s + 0.98 + offset_s)
    assert abs(ends_s[-1] - (NOW_S + 900)) < 10
