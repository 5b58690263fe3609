from dataclasses import replace

import numpy as np
import pytest

import harken
from harken import HarkenError, HarkenWarning
from harken.data.episodes import Episode, Episodes
from harken.data.identification import by_walker
from harken.datasets.simulation import simulate
from harken.scoring.splits import default_split, make_folds

SESSION = (("walking", 40), ("sitting", 20))


def session(person, day):
    item = simulate(SESSION, name=f"{person} {day}", seed=person)
    samples = item.recording.streams[0].store
    noise = np.random.default_rng([person, day]).normal(0, 0.1, samples.values.shape)
    stream = replace(
        item.recording.streams[0], store=replace(samples, values=samples.values + noise)
    )
    return replace(item, recording=replace(item.recording, streams=(stream,)))


@pytest.fixture(scope="module")
def two_days(people):
    return replace(
        people, items=tuple(session(person, day) for person in (1, 3, 4) for day in (0, 1))
    )


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Walking", "walking_upstairs", "sitting"], ["who", None, "other"]),
        (["slow walk", "fast walk", "sitting"], ["who", "who", "other"]),
        (["lap 1", "lap 2", "other"], ["who", "who", "other"]),
    ],
)
def test_which_labels_count_as_walking(people, labels, expected):
    episodes = Episodes(Episode(start, start + 1, label) for start, label in enumerate(labels))
    items = tuple(replace(people.items[0], subject=s, episodes=episodes) for s in ("who", "else"))
    found = {e.start_s: e.label for e in by_walker(replace(people, items=items)).items[0].episodes}
    assert [found.get(start) for start in range(3)] == expected


def test_everyone_is_on_both_sides_of_a_split_by_recording(two_days):
    walkers = by_walker(two_days)
    assert default_split(walkers) == "recording"
    folds = make_folds(walkers, "recording")
    assert [[item.recording.name for item in fold.test] for fold in folds] == [
        ["1 1", "3 1", "4 1"],
        ["1 0", "3 0", "4 0"],
    ]
    assert all(fold.train.subjects == two_days.subjects for fold in folds)


def test_no_sample_is_on_both_sides_of_a_split_by_time(people):
    walkers = by_walker(people)
    assert default_split(walkers) == "time"
    (fold,) = make_folds(walkers, "time")
    for whole, train, test in zip(people, fold.train, fold.test, strict=True):
        all_s, train_s, test_s = (e.recording.streams[0][:].time_s for e in (whole, train, test))
        assert not np.intersect1d(train_s, test_s).size
        assert len(train_s) / len(all_s) == pytest.approx(0.7, abs=0.03)


@pytest.mark.parametrize("method", ["default", "gru-ecnn"])
def test_the_walker_is_named_on_another_day_and_sitting_is_nobody(two_days, method, quick):
    first, second = (replace(two_days, items=two_days.items[day::2]) for day in (0, 1))
    model = harken.train(first, method=method, target="subject", settings=quick[method])
    prediction = harken.predict(model, second.items[0].recording)
    assert list(prediction.episodes.seconds_by_label())[:2] == ["simulated 1", "other"]
    assert "one of the people that it was trained on" in prediction.notes[-1]
    with pytest.warns(HarkenWarning, match="trained on simulated"):
        result = harken.evaluate(second, model=model)
    assert result.to_frame()["label"].to_list() == two_days.subjects
    assert result.activities.overall["accuracy"] > 0.9
    assert result.activities.intervals["accuracy"][1] >= result.activities.overall["accuracy"]


def test_what_cannot_be_done_says_why(people):
    with pytest.raises(HarkenError, match="never met"):
        harken.evaluate(people, target="subject", split="person")
    with pytest.raises(HarkenError, match="nobody has two recordings"):
        harken.evaluate(people, target="subject", split="recording")
    with pytest.raises(HarkenError, match="two people"):
        harken.train(people.of_subjects(people.subjects[:1]), target="subject")
    with pytest.raises(HarkenError, match="trained for the target activity"):
        harken.evaluate(people, model="waist", target="subject")
