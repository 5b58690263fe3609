"""The wearable papers' experiments, under their own protocol and under an honest one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sklearn.pipeline import Pipeline

from harken.data.dataset import Dataset, Target
from harken.data.episodes import Episodes
from harken.data.errors import warn
from harken.data.identification import by_walker
from harken.datasets import uci_hapt, uci_walking
from harken.datasets.public import load_public
from harken.experiments import comparisons
from harken.experiments.contest import Entry, enter_default, enter_pipeline, enter_published
from harken.experiments.protocols import WindowProtocol, honest_protocol, papers_protocol
from harken.experiments.reproduction import Outcome, Reproduction
from harken.experiments.searching import Search
from harken.experiments.workers import Machines
from harken.methods.published import published_classifier
from harken.methods.recipe import Recipe
from harken.methods.settings import Values
from harken.methods.training import check_classes
from harken.scoring.inner_folds import held_out_rows


@dataclass(frozen=True)
class Paper:
    target: Target
    claim: str
    comparisons: Callable[[int], dict[str, Pipeline]]
    trials: int


PAPERS = {
    "boa-evchar": Paper(
        "activity",
        "The paper reports 99.31 % mean one-against-rest accuracy, which is 97.93 % of windows, "
        "on a random 70:30 split of UCI HAR.",
        comparisons.for_activities,
        trials=15,
    ),
    "gru-ecnn": Paper(
        "subject",
        "The paper reports about 98.9 % accuracy on 70:30 splits of its own recordings, whuGait "
        "and OU-ISIR.",
        comparisons.for_gait,
        trials=10,
    ),
}
_QUICK_ONE_IN, _QUICK_EPOCHS = 3, 10


def reproduce(
    method: str, dataset: Dataset | None, machines: Machines, *, quick: bool, seed: int
) -> Reproduction:
    """Each protocol has a bat search of its own, inside its training windows."""
    paper, recipe, notes = PAPERS[method], Recipe(method, seed), [PAPERS[method].claim]
    prepare = partial(_as_in_paper, recipe=recipe, quick=quick)
    main = prepare(dataset or load_public("uci-hapt"))
    protocols = [papers_protocol(main, percent, seed) for percent in (70, 80)]
    protocols.append(honest_protocol(main, seed))
    if dataset is None:
        notes.append("Here uci-hapt stands in, so these are not the same test.")
        if paper.target == "subject" and uci_walking.ARCHIVE.find():
            protocols.append(honest_protocol(prepare(load_public("uci-walking")), seed))
        elif paper.target == "subject":
            warn("uci-walking is not in the folder that HARKEN_DATA names, so it is left out.")
    notes.append(
        "Random splits flatter: neighbouring windows overlap by half and fall on both sides."
    )
    notes.append("On whole recordings the default method also sees the time around each window.")
    if quick:
        notes.append("A quick run has a third of the people, short training and a single trial.")
    plan = _Plan(method, protocols, seed, _QUICK_EPOCHS if quick else None)
    space = {name: each for name, each in recipe.settings.items() if each.searched}
    search = Search("bat", 1 if quick else paper.trials, seed)
    outcomes = []
    with machines.sharing(plan) as workers:
        for number, protocol in enumerate(protocols):
            found = search.run(space, recipe.values, partial(_fitness, number=number), workers)
            enter = partial(_enter, number=number, values=found.best.values)
            names = [method, *paper.comparisons(seed), "default"]
            entries = [each for some in workers.map(enter, names, protocol.title) for each in some]
            outcomes.append(Outcome(protocol.title, found, entries))
    return Reproduction(method, tuple(notes), outcomes)


def _as_in_paper(dataset: Dataset, recipe: Recipe, *, quick: bool) -> Dataset:
    if quick and len(dataset.subjects) >= 4 * _QUICK_ONE_IN:
        test = sorted(dataset.test_subjects)
        others = sorted(set(dataset.subjects) - set(test))
        dataset = dataset.of_subjects(others[::_QUICK_ONE_IN] + test[::_QUICK_ONE_IN])
    if PAPERS[recipe.method].target == "subject":
        return by_walker(dataset).as_tested()
    # UCI HAR has the recordings of uci-hapt, without the changes of posture.
    left_out = uci_hapt.ACTIVITIES[6:] if dataset.source == uci_hapt.SOURCE else ()
    items = (
        replace(
            item, episodes=Episodes(e for e in item.episodes.activities if e.label not in left_out)
        )
        for item in dataset
    )
    dataset = replace(dataset, items=tuple(item for item in items if item.episodes))
    check_classes(dataset, recipe)
    return dataset


@dataclass(frozen=True)
class _Plan:
    method: str
    protocols: list[WindowProtocol]
    seed: int
    epochs: int | None

    def shortened(self, estimator: Any) -> Any:
        names = [name for name in estimator.get_params() if name.endswith("__epochs")]
        return estimator.set_params(**dict.fromkeys(names if self.epochs else (), self.epochs))

    def classifier(self, values: Values) -> Any:
        return self.shortened(published_classifier(self.method, values, self.seed))


def _fitness(plan: _Plan, values: Values, _: int, *, number: int) -> float:
    """Accuracy on the validation part, which is also the one that stops the training."""
    train, groups = plan.protocols[number].train, plan.protocols[number].groups
    held_out = train[held_out_rows(train.label, groups)]
    fitted = plan.classifier(values).fit(train.values, train.label, groups)
    return float(fitted.score(held_out.values, held_out.label))


def _enter(plan: _Plan, name: str, *, number: int, values: Values) -> list[Entry]:
    protocol = plan.protocols[number]
    if name == plan.method:
        return [enter_published(name, plan.classifier(values), protocol)]
    if name == "default":
        return enter_default(protocol, plan.seed)
    pipeline = PAPERS[plan.method].comparisons(plan.seed)[name]
    return [enter_pipeline(name, plan.shortened(pipeline), protocol)]
