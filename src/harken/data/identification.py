"""A data set relabelled by who is walking."""

from dataclasses import replace

from harken.data.dataset import Dataset, LabelledRecording
from harken.data.episodes import FALL, NO_DATA, OTHER, Episodes
from harken.data.errors import HarkenError, listed

_WALKING = {"walk", "walking"}


def by_walker(dataset: Dataset) -> Dataset:
    """Walking gets its subject's name, and every other activity becomes `other`.

    Beside plain walking, other kinds such as `walking_upstairs` are left out, as falls are. If no
    label has "walk" in it, all labelled time counts as walking.
    """
    if dataset.target == "subject":
        return dataset
    if reserved := {FALL, NO_DATA, OTHER}.intersection(dataset.subjects):
        raise HarkenError(f"{dataset.source.name}: no subject can be called {listed(reserved)}.")
    gaits = {label for label in dataset.activities if "walk" in label.casefold()}
    plain = {label for label in gaits if label.casefold() in _WALKING}
    walks = plain or gaits or set(dataset.activities) - {OTHER} or {OTHER}

    def relabelled(item: LabelledRecording) -> LabelledRecording:
        episodes = (
            each._replace(label=item.subject if each.label in walks else OTHER)
            for each in item.episodes.activities
            if each.label not in gaits - walks
        )
        return replace(item, episodes=Episodes(episodes))

    items = tuple(item for item in map(relabelled, dataset) if item.episodes)
    if len({item.subject for item in items if item.walks}) < 2:
        raise HarkenError(f"{dataset.source.name}: telling who walks takes two people who walk.")
    return replace(dataset, items=items, test_subjects=frozenset(), target="subject")
