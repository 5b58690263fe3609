"""The config file, and `serve --init` and `--test-alert`."""

import stat
from pathlib import Path

import pytest
from servers import OWNER, write_config
from watched import BELT, config_of

from harken.monitor.config.loading import load_config
from harken.monitor.config.schema import Table

MQTT = {"mqtt": {"url": "mqtt://127.0.0.1"}}


def belt(**keys):
    return config_of(devices={"belt": {"kind": "wearable", "token": BELT} | keys})


def two_homes(**second):
    config = config_of(zigbee2mqtt="zigbee") | MQTT
    config["homes"]["other"] = {"timezone": "UTC", "notify": ["daughter"]} | second
    return config


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (config_of(timezone="Madrid"), "homes.flat.timezone: no such zone"),
        (
            config_of(alerts={"silense_h": 3}),
            "alerts.silense_h: no such key here; perhaps silence_h",
        ),
        (config_of(alerts={"silence_h": "3"}), "homes.flat.alerts.silence_h: Input should be"),
        (config_of(notify=["son"]), "homes.flat.notify: there is no contact son"),
        (config_of(devices={}), "homes.flat: nothing watches it"),
        (config_of(zigbee2mqtt="z"), "homes.flat.zigbee2mqtt: this needs an [mqtt] table"),
        (config_of(topic="a/#") | MQTT, "homes.flat.topic: a topic takes no +, #"),
        (config_of(name="a\nb"), "homes.flat.name: it holds a line break"),
        (config_of(people={"a": {}, "b": {}}), "devices.belt.person: give one of a"),
        (config_of(people={"a": {"model": "camera"}}), "people.a.model: camera needs"),
        (belt(kind="watch"), 'devices.belt: kind must be "wearable"'),
        (belt(token="short"), "homes.flat.devices.belt.token: "),
        (belt(token=OWNER), "it is the same as keys.owner.token"),
        (belt(token="${NOT_SET_ANYWHERE}"), "set NOT_SET_ANYWHERE in the environment"),
        (belt(fall_model="none.harken"), "homes.flat.devices.belt: "),
        (config_of(devices={"c": {"kind": "camera", "source": "x.mp4"}}), "devices.c.source: give"),
        (two_homes(zigbee2mqtt="zigbee/other"), "zigbee/other overlaps zigbee of homes.flat"),
        (two_homes(zigbee2mqtt="z", topic="harken"), "harken/flat overlaps harken of homes.other"),
        (config_of() | {"service": {"host": "0.0.0.0"}}, "service.public_url: it is needed"),
        (config_of() | {"service": {"database": "mysql://x"}}, "service.database: give"),
        (config_of() | {"service": {"database": "home.toml"}}, "service.database: file is not a"),
        (config_of() | {"service": {"database": "no/such.db"}}, "no/such.db"),
    ],
)
def test_a_mistake_is_refused_by_its_key(command, config, message):
    write_config(Path("home.toml"), config)
    result = command("serve", "home.toml")
    assert result.code == 2
    assert message in " ".join(result.err.split())
    assert BELT not in result.err


def test_init_writes_a_config_that_loads_and_keeps_its_secrets_apart(command):
    assert command("serve", "--init", "home.toml").code == 0
    config = load_config(Path("home.toml"))
    assert config.service.host == "127.0.0.1"
    assert config.keys["owner"].token.get_secret_value() not in Path("home.toml").read_text()
    assert stat.S_IMODE(Path("home.env").stat().st_mode) == 0o600
    assert command("serve", "--init", "home.toml").code == 2
    assert load_config(Path("home.toml")) == config


def test_a_config_as_notepad_saves_it_is_the_same(tmp_path):
    path = write_config(tmp_path / "home.toml", config_of(name="Año"))
    clean = load_config(path)
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert load_config(path) == clean


def test_every_contact_is_tried(command, inbox):
    write_config(
        Path("home.toml"), config_of() | {"contacts": inbox.contacts("daughter", "neighbour")}
    )
    assert command("serve", "--test-alert", "home.toml").code == 0
    inbox.down.add("daughter")
    result = command("serve", "--test-alert", "home.toml")
    assert result.code == 1
    assert "daughter, address 1 (json): FAILED" in result.out
    assert [message.contact for message in inbox.received] == ["daughter", "neighbour", "neighbour"]


def test_the_manual_names_every_key(request):
    manual = (request.config.rootpath / "docs/service-config.md").read_text(encoding="utf-8")
    tables = [each for table in Table.__subclasses__() for each in (table, *table.__subclasses__())]
    keys = {key for table in tables for key in table.model_fields}
    assert {
        key
        for key in keys
        if f"{key}`" not in manual and f"{key}]" not in manual and f"{key}." not in manual
    } == set()
