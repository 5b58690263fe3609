from dataclasses import replace

import numpy as np
import pytest

from harken import HarkenError
from harken.datasets.simulation import simulate
from harken.scoring.inner_folds import held_out_rows
from harken.scoring.splits import default_split, make_folds

TIME_S = np.arange(0.001, 200, 0.05)


def test_everyone_is_tested_once_and_never_trained_on_then(people):
    folds = make_folds(people, "person", folds=3)
    assert sorted(name for fold in folds for name in fold.test.subjects) == people.subjects
    for fold in folds:
        assert sorted(fold.train.subjects + fold.test.subjects) == people.subjects


def test_one_person_is_tested_on_their_last_part_behind_a_guard(people):
    alone = replace(people, items=(simulate([("walking", 10), ("sitting", 10)] * 10),))
    assert default_split(alone) == "time"
    (fold,) = make_folds(alone, "time")
    assert fold.train.items[0].spans_s.tolist() == [[0, 135]]
    assert fold.test.items[0].spans_s.tolist() == [[140, 200]]


def test_a_script_acted_once_is_cut_activity_by_activity(people):
    alone = replace(people, items=(simulate([("walking", 100), ("sitting", 100)]),))
    (fold,) = make_folds(alone, "time")
    assert fold.train.items[0].spans_s.tolist() == [[0, 65], [105, 165]]
    assert fold.test.items[0].spans_s.tolist() == [[70, 100], [170, 200]]


def test_a_random_split_parts_the_labelled_time(people):
    (fold,) = make_folds(people, "random")
    train, test = fold.train.items[0].in_use(TIME_S), fold.test.items[0].in_use(TIME_S)
    assert not (train & test).any()
    assert ((train | test) == (people.items[0].episodes[-1].end_s > TIME_S)).all()


def test_whole_people_are_held_out_or_else_the_end_of_each_label():
    label, person = np.arange(280) % 2, np.arange(280) // 20
    assert np.bincount(person[held_out_rows(label, person)]).tolist().count(20) == 2
    assert held_out_rows(label, person).sum() == 40
    assert np.flatnonzero(held_out_rows(label)).tolist() == list(range(240, 280))


@pytest.mark.parametrize(
    ("split", "message"), [("person", "two people"), ("official", "no official")]
)
def test_a_split_that_cannot_be_made_says_why(people, split, message):
    with pytest.raises(HarkenError, match=message):
        make_folds(people.of_subjects(people.subjects[:1]), split)
