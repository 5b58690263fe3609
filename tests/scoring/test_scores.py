import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from harken.data.dataset import LabelledRecording
from harken.data.episodes import Episode, Episodes
from harken.scoring.activities import Probabilities, Tally
from harken.scoring.falls import FallTally
from harken.scoring.intervals import intervals_over_people

LABELS = ["a", "b", "c"]
NO_PROBABILITIES = Probabilities([], np.empty(0), np.empty(0), np.empty((0, 0)))


def each_second(codes):
    return Episodes(Episode(second, second + 1, LABELS[code]) for second, code in enumerate(codes))


def test_scores_agree_with_scikit_learn(stranger):
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 500, p=[0.6, 0.3, 0.1])
    odds = np.exp(rng.normal(size=(500, 3)) + 1.5 * np.eye(3)[truth])
    chances = odds / odds.sum(axis=1, keepdims=True)
    said = chances.argmax(axis=1)
    item = LabelledRecording(stranger.recording, "p", each_second(truth))
    probabilities = Probabilities(LABELS, np.arange(500.0), np.arange(1.0, 501), chances)
    tally = Tally.of(item, each_second(said), probabilities, LABELS)

    precision, recall, f1, _ = metrics.precision_recall_fscore_support(truth, said, average="macro")
    expected = {
        "accuracy": metrics.accuracy_score(truth, said),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, said),
        "precision": precision,
        "recall": recall,
        "specificity": np.mean([metrics.recall_score(truth != c, said != c) for c in range(3)]),
        "f1": f1,
        "mcc": metrics.matthews_corrcoef(truth, said),
        "auc": metrics.roc_auc_score(truth, chances, multi_class="ovr"),
        "calibration_error": (truth != said).mean(),
    }
    assert tally.overall() == pytest.approx(expected, abs=5e-4)
    assert tally.per_class()["mcc"][2] == pytest.approx(
        metrics.matthews_corrcoef(truth == 2, said == 2)
    )


def test_no_answer_is_wrong_and_unlabelled_time_is_left_out(stranger):
    item = LabelledRecording(stranger.recording, "p", Episodes([Episode(0, 10, "a")]))
    said = Episodes([Episode(0, 6, "a"), Episode(6, 10, "no_data"), Episode(10, 50, "b")])
    assert Tally.of(item, said, NO_PROBABILITIES, LABELS).overall()["accuracy"] == 0.6


@pytest.mark.parametrize(
    ("alarms_s", "missed", "false"),
    [
        ([], 2, 0),
        ([7.0, 54.0], 0, 0),
        ([6.9, 54.1], 2, 2),
        ([8.0, 13.5], 1, 1),
        ([30.0, 50.0], 1, 1),
    ],
)
def test_one_alarm_within_three_seconds_catches_a_fall(alarms_s, missed, false):
    tally = FallTally.of(np.array([[10.0, 11], [50, 51]]), np.array(alarms_s))
    assert (tally.missed, tally.false_alarms) == (missed, false)


def test_exact_intervals_bound_even_a_perfect_result():
    bounds = FallTally(100, 0, 7200, (3.5,) * 97).exact_intervals()
    assert bounds["missed_share"] == pytest.approx(tuple(stats.binomtest(3, 100).proportion_ci()))
    assert bounds["false_alarms_per_hour"] == pytest.approx((0, -np.log(0.025) / 2))


def test_the_interval_over_people_is_that_of_their_mean():
    people = list(np.random.default_rng(0).normal(size=100))
    low, high = intervals_over_people(people, lambda total: {"mean": total / 100})["mean"]
    assert high - low == pytest.approx(2 * 1.96 * np.std(people) / 10, rel=0.15)
