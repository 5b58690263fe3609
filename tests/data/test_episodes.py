import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from harken.data.episodes import UNLABELLED, Episode, Episodes, difference, inside, union

spans = st.lists(st.tuples(st.integers(0, 30), st.integers(1, 8)), max_size=6).map(
    lambda pairs: np.array([(start, start + length) for start, length in pairs], float).reshape(
        -1, 2
    )
)
PROBES = np.arange(0, 40, 0.5)


def covered(spans_s):
    return np.array([any(start <= t < end for start, end in spans_s) for t in PROBES])


def test_the_shorter_of_nested_labels_wins():
    episodes = Episodes([Episode(0, 10, "cooking"), Episode(4, 5, "drinking")])
    found = episodes.label_at(np.array([0, 4.5, 5, 10]), ["cooking", "drinking"])
    assert found.tolist() == [0, 1, 0, UNLABELLED]


@given(spans, spans)
def test_span_arithmetic_agrees_with_checking_each_moment(some, others):
    assert (inside(PROBES, some) == covered(some)).all()
    assert (covered(union(some)) == covered(some)).all()
    assert (np.diff(union(some).ravel()) > 0).all()
    assert (covered(difference(some, others)) == covered(some) & ~covered(others)).all()
