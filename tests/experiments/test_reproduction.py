import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import harken
from harken import HarkenError
from harken.data.identification import by_walker
from harken.datasets.simulation import simulate
from harken.experiments.protocols import honest_protocol, papers_protocol
from harken.methods.published import published_classifier


def test_the_papers_protocol_parts_windows_and_the_honest_one_people(people):
    random = papers_protocol(people, 70, seed=0)
    train, test = (
        {*zip(w.recording, w.middle_s, strict=True)} for w in (random.train, random.test)
    )
    assert not train & test
    assert len(train) == (len(train) + len(test)) * 70 // 100
    for number, item in enumerate(random.fold.train):
        assert item.in_use(random.train.middle_s[random.train.recording == number]).all()
        assert not item.in_use(random.test.middle_s[random.test.recording == number]).any()
    honest = honest_protocol(people, seed=0)
    assert honest.title == "simulated, by person"
    assert set(honest.fold.train.subjects).isdisjoint(honest.fold.test.subjects)


def test_windows_lie_whole_in_their_label_and_half_overlap(people):
    windows = honest_protocol(people, seed=0).test
    walking = windows[
        (windows.label == people.activities.index("walking")) & (windows.middle_s < 30)
    ]
    assert walking.middle_s == pytest.approx(1.29 + 1.28 * np.arange(14))
    assert np.array_equal(walking.values[0, 64:], walking.values[1, :64])


@pytest.mark.parametrize(
    ("method", "rows"),
    [
        ("boa-evchar", ["Random forest", "Nearest neighbour", "SVM", "MLP", "LSTM"]),
        ("gru-ecnn", ["CNN+GRU", "CNN+LSTM", "CNN+SVM"]),
    ],
)
def test_a_paper_is_reproduced_on_ones_own_data(command, own_folder, method, rows):
    result = command("reproduce", method, "--data", own_folder, "--quick", "--json")
    protocols = json.loads(result.out)["protocols"]
    assert [each["protocol"][8:] for each in protocols[:2]] == ["random 70:30", "random 80:20"]
    for protocol in protocols:
        own, *others = protocol["methods"]
        assert [row["method"] for row in others[:-2]] == rows
        assert others[-2]["accuracy"] > 0.8
        classes = len(protocol["per_class"])
        assert 1 - own["one_against_rest_accuracy"] == pytest.approx(
            (1 - own["accuracy"]) * 2 / classes, abs=0.02
        )
    page = Path(f"{method}.html").read_text()
    assert all(title in page for title in ("Confusion matrix", "ROC", ": loss", "Progress of"))


def test_too_little_data_is_refused(people):
    brief = tuple(simulate([("walking", 3), ("sitting", 3)], seed=seed) for seed in range(2))
    with pytest.raises(HarkenError, match="takes 30 whole windows"):
        harken.reproduce("boa-evchar", replace(people, items=brief))


def test_gru_ecnn_names_real_walkers(public):
    protocol = papers_protocol(by_walker(public("uci-hapt")).as_tested(), 70, seed=0)
    fitted = published_classifier("gru-ecnn").fit(protocol.train.values, protocol.train.label)
    assert fitted.score(protocol.test.values, protocol.test.label) > 0.98
    assert fitted.elm_.search_history_[-1] < fitted.elm_.search_history_[0]
