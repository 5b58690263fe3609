"""Scoring heel strikes, step counts and bouts against a reference."""

import numpy as np
from scipy.optimize import linear_sum_assignment

TOLERANCE_S = 0.15


def within(time_s, spans_s):
    """The times in any of the spans, ends included."""
    inside = (time_s[:, None] >= spans_s[:, 0]) & (time_s[:, None] <= spans_s[:, 1])
    return time_s[inside.any(axis=1)]


def heel_strikes(pairs):
    """F1 and mean timing error, matched one to one where the reference is complete."""
    errors_s, count = [], 0
    for walk, answer in pairs:
        true_s, found_s = (within(each.contacts_s, walk.scored_s) for each in (walk, answer))
        apart_s = np.abs(true_s[:, None] - found_s).round(6)
        matched_s = apart_s[linear_sum_assignment(np.where(apart_s <= TOLERANCE_S, apart_s, 1e3))]
        errors_s += matched_s[matched_s <= TOLERANCE_S].tolist()
        count += len(true_s) + len(found_s)
    return f"{200 * len(errors_s) / count:.1f} %, {1000 * np.mean(errors_s):.0f} ms"


def count_error(pairs):
    """The mean over walks of the error's size."""
    errors = [abs(len(answer.contacts_s) / walk.steps - 1) for walk, answer in pairs]
    return f"{100 * np.mean(errors):.2f} %"


def steps_at_rest(pairs):
    """Steps in sitting, standing and lying, as a share of those in level walking."""

    def steps_in(*labels):
        return sum(
            len(within(answer.contacts_s, np.array([episode[:2]])))
            for item, answer in pairs
            for episode in item.episodes
            if episode.label in labels
        )

    still, walking = steps_in("sitting", "standing", "lying"), steps_in("walking")
    return f"{100 * still / walking:.2f} % ({still} to {walking:,})"


def bout_errors(pairs):
    """Of cadence, speed and stride length in each reference bout; NaN unless one covers half."""
    errors = []
    for walk, answer in pairs:
        for true in walk.bouts:
            starts_s, ends_s = answer.bouts[:, :2].T
            shared_s = np.minimum(ends_s, true.end_s) - np.maximum(starts_s, true.start_s)
            found = shared_s.max(initial=0) >= (true.end_s - true.start_s) / 2
            errors.append(answer.bouts[shared_s.argmax(), 2:] - true[2:] if found else [np.nan] * 3)
    return np.abs(errors)
