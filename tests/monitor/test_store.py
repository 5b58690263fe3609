"""What is kept, for how long, and how it comes out again."""

import io
import zipfile
from contextlib import closing

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import event, text
from sqlalchemy.exc import OperationalError
from watched import BELT, FALLS, HUB, config_of

import harken
from harken.data.clock import DAY_S
from harken.data.errors import HarkenError
from harken.datasets.simulation import simulate
from harken.monitor.store import tables
from harken.monitor.store.database import Database, TakenError
from harken.monitor.store.removal import expire

PERSON = "/api/homes/flat/people/resident"


@pytest.fixture
def watched(watch, database):
    devices = {"belt": {"kind": "wearable", "token": BELT}, "hub": {"kind": "hub", "token": HUB}}
    config = config_of(devices=devices, people={"resident": {"name": "=Resident"}})
    return watch(config | {"service": {"database": database}})


def test_the_migrations_make_the_tables_and_only_one_process_writes(database, tmp_path):
    with closing(Database(database, tmp_path)) as first, closing(first.claim(["a"])) as connection:
        first.migrate(connection)
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        with closing(Database(database, tmp_path)) as second, pytest.raises(TakenError):
            second.claim(["a"])
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        connection.commit()
        with pytest.raises(HarkenError, match="newer Harken"):
            first.migrate(connection)


def test_readings_expire_and_episodes_and_summaries_stay(watched):
    watched.send({"events": {"hall": 1}}, "hub")
    watched.play([("walking", 60), ("standing", 20), *FALLS])
    watched.wait(DAY_S, DAY_S / 4)
    watched.chores.sum_up_days()
    service = watched.service
    for days, samples, events in ((6.9, True, 1), (7.1, False, 1), (90.1, False, 0)):
        expire(service.journal, service.config, watched.now_s + (days - 1) * DAY_S)
        assert (watched.count(tables.samples) > 0, watched.count(tables.events)) == (
            samples,
            events,
        )
    (day,) = watched.get(f"{PERSON}/days")
    assert (day["date"], day["falls"]) == ("2026-03-02", 1)
    assert day["activities_s"]["walking"] == pytest.approx(75, abs=5)
    assert day["gait"]["steps"] == pytest.approx(75 * 1.89, rel=0.06)
    assert "fall" in [
        each["label"] for each in watched.get(f"{PERSON}/episodes", start="2026-03-02T00:00")
    ]


def test_an_export_reads_back_as_it_was_sent(watched, tmp_path):
    watched.send({"events": {"=hall": 1}}, "hub")
    start_s = watched.play(FALLS)
    archive = zipfile.ZipFile(io.BytesIO(watched.api.get(f"{PERSON}/export").content))
    archive.extractall(tmp_path / "export")
    assert ",'=Resident has fallen" in archive.read("alerts.csv").decode().replace('"', "")
    assert ",fall," in archive.read("episodes.csv").decode()
    recording = harken.read(tmp_path / "export/readings")
    sent, back = simulate(FALLS).recording.signals[0][:], recording.signals[0][:]
    np.testing.assert_allclose(back.values, sent.values, atol=1e-5)
    np.testing.assert_allclose(back.time_s - start_s, sent.time_s, atol=1e-5)
    assert len(recording.log.events) == 1


def test_erasing_leaves_nothing_even_after_a_restart(watched):
    watched.send({"events": {"hall": 1}}, "hub")
    watched.play([*FALLS, ("lying", 20)])
    assert watched.api.delete(f"{PERSON}/data").status_code == 204
    for file in watched.path.parent.glob("harken.db*"):
        assert b"has fallen" not in file.read_bytes()
    watched.wait(20)
    watched.restart()
    watched.wait(20)
    personal = set(tables.metadata.sorted_tables) - {tables.homes}
    assert {table.name for table in personal if watched.count(table)} == set()


def test_without_storage_a_fall_is_told_all_the_same_and_stored_later(watched):
    def refuse(*_):
        raise OperationalError("", {}, OSError("the disk is full"))

    event.listen(watched.database.engine, "commit", refuse)
    watched.send({"events": {"hall": 1}}, "hub")
    watched.wait(0)
    answer = watched.api.post("/api/readings", json={}, headers={"Authorization": f"Bearer {BELT}"})
    assert answer.status_code == 503
    watched.play(FALLS)
    assert watched.told() == ["Fall"]
    assert watched.api.get("/healthz").json() == {"failing": ["storing"]}
    event.remove(watched.database.engine, "commit", refuse)
    assert (watched.count(tables.alerts), watched.count(tables.samples)) == (1, 25)
