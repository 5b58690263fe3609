"""`harken serve` as a process, with real servers around it."""

import json
import ssl
import subprocess
from contextlib import contextmanager

import httpx
import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from puppet import acted, write_video
from servers import listens, program, wait_for
from watched import BELT, FALLS, config_of

from harken.datasets.simulation import simulate, to_table


@pytest.fixture
def fall_file(tmp_path):
    to_table(simulate(FALLS).recording).write_csv(tmp_path / "fall.csv")
    return tmp_path / "fall.csv"


@pytest.fixture
def certificate(tmp_path):
    files = tmp_path / "certificate.pem", tmp_path / "key.pem"
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    naming = "-addext", "subjectAltName=IP:127.0.0.1", "-out", files[0], "-keyout", files[1]
    subprocess.run([*making.split(), *naming], check=True, capture_output=True)
    return tuple(map(str, files))


@contextmanager
def listener(broker):
    """Gives a client, and the last payload of each topic."""
    client, seen = Client(CallbackAPIVersion.VERSION2), {}
    client.on_message = lambda _, __, message: seen.update(
        {message.topic: message.payload.decode()}
    )
    client.connect("127.0.0.1", broker.port)
    client.subscribe("#")
    client.loop_start()
    yield client, seen
    client.disconnect()
    client.loop_stop()


def test_a_fall_is_delivered_after_a_kill_and_the_heartbeat_goes_out(
    serve, inbox, command, fall_file
):
    beat = {"heartbeat_url": f"http://127.0.0.1:{inbox.port}/beat", "heartbeat_s": 0.2}
    served = serve(config_of() | {"service": beat})
    wait_for(lambda: inbox.beats_s)
    inbox.down |= {"daughter", "neighbour"}
    replay = "replay", fall_file, "--to", served.url, "--speed", 50
    assert "needs the device's token" in command(*replay).err
    assert command(*replay, "--token", BELT).code == 0
    wait_for(lambda: served.get("/api/alerts") and not served.metrics("harken_unstored")[0])
    served.kill()
    inbox.down.clear()
    served.start()
    message, *_ = wait_for(lambda: inbox.titled("Fall", "daughter"))
    httpx.post(message.link, follow_redirects=True).raise_for_status()
    assert [each["acknowledged_by"] for each in served.get("/api/alerts")] == ["daughter"]
    assert served.stop() == 0
    assert BELT not in served.log
    assert "Traceback" not in served.log


def test_the_broker_keeps_readings_and_home_assistant_answers(
    serve, mosquitto, inbox, command, fall_file
):
    broker = mosquitto()
    home = config_of(devices={"belt": {"kind": "wearable"}}, home_assistant="homeassistant")
    served = serve(home | {"mqtt": {"url": broker.url}})
    with listener(broker) as (_, seen):
        wait_for(lambda: seen.get("harken/flat/harken/alert") == "OFF")
        served.kill()
        wait_for(lambda: seen["harken-service/flat/status"] == "offline")
    topic = f"{broker.url}/harken/flat/devices/belt"
    assert command("replay", fall_file, "--to", topic, "--speed", 50).code == 0
    broker.stop()
    broker.start()
    served.start()
    with listener(broker) as (client, seen):
        wait_for(lambda: inbox.titled("Fall") and seen.get("harken/flat/harken/alert") == "ON")
        (name,) = [topic for topic in seen if topic.startswith("homeassistant/button/")]
        wait_for(lambda: json.loads(seen[name])["payload_press"] != "none")
        button = json.loads(seen[name])
        assert seen[button["availability_topic"]] == "online"
        client.publish(button["command_topic"], button["payload_press"])
        wait_for(lambda: seen["harken/flat/harken/alert"] == "OFF")
        assert served.get("/api/alerts")[0]["acknowledged_by"] == "Home Assistant"
        seen.clear()
        client.publish("homeassistant/status", "online")
        wait_for(lambda: name in seen)


def test_tls_and_the_example_access_rules(
    serve, mosquitto, certificate, tmp_path, request, command, fall_file, monkeypatch, inbox
):
    passwords = tmp_path / "passwords"
    passwords.write_text("harken:first\nhome:second\nother:third\n")
    passwords.chmod(0o600)
    rules = request.config.rootpath / "examples/mosquitto/harken.acl"
    subprocess.run([program("mosquitto_passwd") or "true", "-U", passwords], check=True)
    broker = mosquitto(
        f"certfile {certificate[0]}\nkeyfile {certificate[1]}\n"
        f"password_file {passwords}\nacl_file {rules}"
    )
    address = f"127.0.0.1:{broker.port}"
    mqtt = {"url": f"mqtts://{address}", "username": "harken", "password": "first"}
    config = config_of(topic="harken/home") | {
        "mqtt": mqtt | {"ca_file": certificate[0]},
        "service": {"tls_certificate": certificate[0], "tls_key": certificate[1]},
    }
    served = serve(config)
    trusting = ssl.create_default_context(cafile=certificate[0])
    wait_for(
        lambda: httpx.get(f"https://127.0.0.1:{served.port}/healthz", verify=trusting).is_success
    )

    def replay(user):
        to = f"mqtts://{user}@{address}/harken/home/devices/belt"
        return command("replay", fall_file, "--to", to, "--speed", 50)

    monkeypatch.setenv("SSL_CERT_FILE", certificate[0])
    assert "Not authorized" in replay("other:third").err
    assert replay("home:second").code == 0
    assert wait_for(lambda: inbox.titled("Fall"))[0].link.startswith("https://")


def test_a_standby_takes_over_and_a_database_outage_loses_nothing(
    serve, postgres, inbox, command, fall_file
):
    config = config_of() | {"service": {"database": postgres.new_database()}}
    first = serve(config, "first")
    second = serve(config, "second", wait=False)
    wait_for(lambda: "Standing by" in second.log)
    assert not listens(second.port)
    first.kill()
    wait_for(lambda: listens(second.port))
    postgres.stop()
    wait_for(lambda: second.api.get("/healthz").status_code == 503)
    postgres.start()
    assert (
        command("replay", fall_file, "--to", second.url, "--speed", 50, "--token", BELT).code == 0
    )
    wait_for(lambda: inbox.titled("Fall"))
    assert [each["kind"] for each in second.get("/api/alerts")] == ["fall"]


def test_a_cameras_fall_is_raised_and_no_frame_is_stored(serve, inbox, tmp_path, request):
    (footage,) = acted(["stand", "fall"], seed=7).recording.streams
    frames = [*footage.store.images, *[footage.store.images[-1]] * 30]
    video = write_video(tmp_path / "hall.mkv", frames, [n / 15 for n in range(len(frames))])
    model = request.config.rootpath / "tests/methods/stored/depth/v1-default.harken"
    camera = {"kind": "camera", "source": str(video), "room": "Hall", "fall_model": str(model)}
    served = serve(config_of(devices={"hall": camera}, people={"resident": {"model": str(model)}}))
    (message,) = wait_for(lambda: inbox.titled("Fall"))
    assert "has fallen (Hall)" in message.body
    assert served.api.get(message.link).text.count("1 person as a stick figure") >= 4
    assert served.stop() == 0
    assert (served.folder / "harken.db").stat().st_size < 200_000
