import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from distributed import Client

import harken
from harken import HarkenError, HarkenWarning
from harken.data.samples import SpooledSamples
from harken.experiments import cluster as cluster_module

FAST = {"steps": 200, "falls__trees": 50}


def predictions(evaluation):
    return [trial.prediction.episodes for trial in evaluation.trials]


@pytest.fixture(scope="module")
def alone(people):
    return harken.evaluate(people, folds=4, settings=FAST)


def test_jobs_give_the_same_scores_also_from_a_spooled_recording(people, alone):
    first, spool = people.items[0], SpooledSamples()
    spool.append(first.recording.streams[0].store)
    recording = replace(
        first.recording, streams=(replace(first.recording.streams[0], store=spool),)
    )
    spooled = replace(people, items=(replace(first, recording=recording), *people.items[1:]))
    shared = harken.evaluate(spooled, folds=4, settings=FAST, jobs=2)
    assert shared.activities.overall == pytest.approx(alone.activities.overall, abs=0.005)
    assert shared.falls.tally == alone.falls.tally


def test_a_jobs_warnings_and_errors_reach_the_user(people):
    first = people.items[0]
    glimpse = harken.Episode(5.0, 5.01, "glimpse")
    rare = replace(first, episodes=type(first.episodes)([*first.episodes, glimpse]))
    with pytest.warns(HarkenWarning, match="Too little data to learn glimpse"):
        harken.train(replace(people, items=(rare, *people.items[1:])), settings=FAST, jobs=2)
    with pytest.warns(HarkenWarning, match="One fall is too few"):
        assert not harken.train(replace(people, items=(first,)), settings=FAST).fall_detectors
    one_fall = replace(people, items=(replace(first, episodes=first.episodes.falls),))
    with pytest.raises(HarkenError, match="at least 2 labelled falls"):
        harken.train(one_fall, unlabelled="other", settings=FAST, jobs=2)


def wait_until(condition):
    deadline_s = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline_s
        time.sleep(0.02)
    return found


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two worker processes on loopback."""
    address_file, local = tmp_path / "scheduler.json", ["--host", "127.0.0.1", "--no-dashboard"]
    shared = ["--scheduler-file", address_file, "--dashboard-address", "127.0.0.1:0", *local]
    with ExitStack() as stack:

        def start(*arguments):
            line = [sys.executable, "-m", "dask", *arguments, *shared]
            process = stack.enter_context(subprocess.Popen(line, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        own = ["--nthreads", "1", "--no-nanny", "--local-directory", tmp_path]
        workers = {name: start("worker", "--name", name, *own) for name in ("one", "two")}
        client = stack.enter_context(Client(scheduler_file=address_file, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=client.scheduler.address, client=client, workers=workers)


def killing_a_busy_worker(cluster):
    def kill():
        address = wait_until(
            lambda: [a for a, tasks in cluster.client.processing().items() if tasks]
        )[0]
        cluster.workers[cluster.client.scheduler_info()["workers"][address]["name"]].kill()

    thread = threading.Thread(target=kill)
    thread.start()
    return thread


def test_folds_survive_a_killed_worker_and_the_data_goes_to_each_once(
    cluster, people, alone, tmp_path
):
    log = tmp_path / "arrivals"

    def note_arrival(name):
        with Path(log).open("a") as file:
            file.write(f"{os.getpid()}\n")
        return name

    class Traced(str):
        def __reduce__(self):
            return note_arrival, (str(self),)

    traced = replace(
        people,
        test_subjects=frozenset(),
        items=tuple(
            replace(
                item,
                recording=replace(
                    item.recording, streams=(replace(item.recording.streams[0], device=Traced("")),)
                ),
            )
            if item is people.items[0]
            else item
            for item in people
        ),
    )
    killer = killing_a_busy_worker(cluster)
    result = harken.evaluate(traced, folds=4, settings=FAST, cluster=cluster.address)
    killer.join()
    assert sum(worker.poll() is None for worker in cluster.workers.values()) == 1
    assert result.activities.overall == pytest.approx(alone.activities.overall, abs=0.005)
    assert sorted(log.read_text().split()) == sorted(str(w.pid) for w in cluster.workers.values())
    left = cluster.client.run(lambda: len(sys.modules["harken.experiments.workers"].SHARED))
    assert list(left.values()) == [0]


def test_trials_survive_a_killed_worker(cluster, people):
    killer = killing_a_busy_worker(cluster)
    result = harken.tune(people, trials=3, settings=FAST, cluster=cluster.address)
    killer.join()
    assert [attempt.state for attempt in result.search.attempts] == ["complete"] * 3


def test_a_scheduler_that_does_not_answer_is_named(people, monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECT_S", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(HarkenError, match="No Dask scheduler answers at tcp://127"):
            harken.train(people, cluster=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
