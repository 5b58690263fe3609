import json
import math
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest

import harken
from harken import HarkenError
from harken.data.errors import DivergedError
from harken.datasets.simulation import simulate
from harken.experiments import tuning
from harken.experiments.searching import ALGORITHMS, Search
from harken.experiments.workers import Machines
from harken.methods.settings import Setting

SPACE, STORED = {"x": Setting(0.0, 1.0), "n": Setting(1, 99, log=True)}, {"x": 0.1, "n": 5}


def search(algorithm, calls, record=None, stop_after=None):
    def score(_, values, fold):
        if len(calls) == stop_after:
            raise KeyboardInterrupt
        calls.append((values, fold))
        if values["x"] > 0.9:
            raise DivergedError("too fast")
        return -abs(values["x"] - 0.6) - abs(math.log(values["n"] / 20))

    with Machines().sharing(None) as workers:
        return Search(algorithm, 25).run(SPACE, STORED, score, workers, folds=3, record=record)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_search_starts_from_the_stored_settings_improves_and_prunes(algorithm):
    found = search(algorithm, calls := [])
    assert (len(found.attempts), found.attempts[0].values) == (25, STORED)
    assert found.best.score > found.attempts[0].score + 1
    states = [attempt.state for attempt in found.attempts]
    assert states.count("pruned") >= 3
    assert len(calls) == 3 * states.count("complete") + 25 - states.count("complete")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_stopped_search_ends_as_an_unbroken_one_and_repeats_no_work(algorithm, tmp_path):
    search(algorithm, unbroken := [])
    with pytest.raises(KeyboardInterrupt):
        search(algorithm, broken := [], tmp_path / "a?b 100%", stop_after=19)
    search(algorithm, broken, tmp_path / "a?b 100%")
    assert broken == unbroken
    assert [path.name for path in tmp_path.iterdir()] == ["a?b 100%"]


def test_a_damaged_record_is_refused_and_kept(tmp_path):
    (tmp_path / "study").write_text("my notes" * 100)
    with pytest.raises(HarkenError, match="damaged"):
        search("bat", [], tmp_path / "study")
    assert (tmp_path / "study").read_text() == "my notes" * 100


@pytest.fixture
def jobs_seen(monkeypatch):
    """Every job that a trial is scored on."""
    seen = []
    monkeypatch.setattr(tuning, "_score", lambda job, values, fold: seen.append(job) or 0.5)
    return seen


def test_the_test_people_are_in_neither_the_search_nor_the_model(people, jobs_seen):
    result = harken.tune(replace(people, test_subjects=frozenset(people.subjects[:1])), trials=2)
    parts = [part for job in jobs_seen for fold in job.folds for part in (fold.train, fold.test)]
    assert {name for part in parts for name in part.subjects} == set(people.subjects[1:])
    assert result.model.card.trained_on[0].subjects == tuple(people.subjects[1:])
    assert list(result.evaluation.activities.people) == people.subjects[:1]


def test_one_persons_test_time_stays_out_of_the_search(people, jobs_seen):
    alone = replace(people, items=(simulate([("walking", 20), ("sitting", 20)] * 10),))
    with pytest.warns(harken.HarkenWarning, match="nothing about new people"):
        result = harken.tune(alone, trials=1)
    assert len(jobs_seen[0].folds) == 2
    latest_s = max(item.used_s.max() for fold in jobs_seen[0].folds for item in fold.test)
    assert latest_s < result.evaluation.trials[0].item.used_s.min()


def test_two_short_recordings_are_enough_to_tune_on(people):
    script = [("walking", 20), ("sitting", 20)]
    pair = replace(people, items=tuple(simulate(script, seed=seed) for seed in range(2)))
    result = harken.tune(pair, trials=1, settings={"steps": 200})
    assert result.evaluation.activities.overall["accuracy"] > 0.9


def test_other_data_or_settings_do_not_take_over_old_trials(people, jobs_seen, tmp_path):
    for data, steps in ((people, 200), (people, 200), (people, 201)):
        harken.tune(data, trials=1, study=tmp_path / "study", settings={"steps": steps})
    assert len(jobs_seen) == 2 * 3


def test_a_published_method_is_tuned_saved_and_reported(command, own_folder, quick):
    fixed = [f"--set={name}={value}" for name, value in quick["boa-evchar"].items()]
    arguments = ["-o", "tuned", "--method", "boa-evchar", "--trials", 2, "--report", "r.html"]
    result = command("tune", own_folder, *arguments, *fixed)
    assert "2 trials of bat search" in result.out
    assert "Progress of the bat search" in Path("r.html").read_text()
    assert "DBN: loss" in Path("r.html").read_text()
    assert "Best of 2 trials" in harken.load_model("tuned").card.scores["Tuned"]
    advice = result.err.partition("give train: ")[2].split()
    assert command("train", own_folder, "-o", "all", "--method", "boa-evchar", *advice).code == 0


def completed(study):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{study}?mode=ro", uri=True)) as db:
        return db.execute(
            "SELECT number, datetime_complete FROM trials WHERE state = 'COMPLETE'"
        ).fetchall()
    return []


def test_tuning_goes_on_after_a_kill(command, own_folder):
    arguments = ["tune", own_folder, "-o", "m", "--trials=3", "--set=steps=200", "--json"]
    with subprocess.Popen([sys.executable, "-m", "harken", *arguments]) as process:
        while not (before := completed("m.study")) and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert 1 <= len(before) < 3
    assert not Path("m").exists()
    trials = json.loads(command(*arguments).out)["trials"]
    assert [trial["state"] for trial in trials] == ["complete"] * 3
    assert completed("m.study")[: len(before)] == before
