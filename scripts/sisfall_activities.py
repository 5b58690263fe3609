"""Model-labelled activities for SisFall's daily trials, from each trial's script and a rule.

They add older people, a second device and running to the bundled waist model.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks, peak_widths

from harken.data.episodes import Episode, Episodes
from harken.data.recording import Signal
from harken.data.units import Kind

RATE_HZ = 200
GAITS = {"D01": "walking", "D02": "walking", "D03": "running", "D04": "running"}
SIT_DOWN = ("standing", "stand_to_sit", "sitting", "sit_to_stand", "standing")
LIE_DOWN = ("sitting", "sit_to_lie", "lying", "lie_to_sit", "sitting")
#: Turning in bed is lying, and bending down is standing.
POSTURES = {
    **dict.fromkeys(("D07", "D08", "D09", "D10"), SIT_DOWN),
    **dict.fromkeys(("D12", "D13"), LIE_DOWN),
    "D14": ("lying",),
    **dict.fromkeys(("D15", "D16"), ("standing",)),
}
SETTLING_S, STEADY_S = 5, 35


def edges_of_two_moves_s(item):
    """The start and end of the two largest turns of the trunk, if there is rest around both."""
    turn_rate = np.linalg.norm(item.recording.streams[1][:].values, axis=1)
    smooth = gaussian_filter1d(turn_rate, 0.3 * RATE_HZ)
    peaks, found = find_peaks(smooth, distance=3 * RATE_HZ, prominence=0.1)
    peaks = np.sort(peaks[np.argsort(found["prominences"])[-2:]])
    return np.column_stack(peak_widths(smooth, peaks, rel_height=0.85)[2:]).ravel() / RATE_HZ


def posture_episodes(item, script):
    edges_s = np.r_[0, edges_of_two_moves_s(item) if len(script) > 1 else (), item.recording.end_s]
    if len(edges_s) != len(script) + 1 or np.diff(edges_s).min() < 0.5:
        return []
    return list(map(Episode, edges_s[:-1], edges_s[1:], script))


def followed_by_walking(item, walk):
    """A posture trial, 3 s more of its final rest, and then the walking that shows upright."""
    held = np.pad(
        item.recording.streams[0][:].values[-RATE_HZ:], ((0, 3 * RATE_HZ), (0, 0)), "reflect"
    )
    walking = walk.recording.streams[0].between(SETTLING_S, SETTLING_S + 9).values
    values = np.vstack([item.recording.streams[0][:].values, held[RATE_HZ:], walking])
    return replace(
        item.recording, streams=(Signal.evenly_sampled(Kind.ACCELERATION, values, RATE_HZ),)
    )


def with_activities(sisfall):
    walks = {item.subject: item for item in sisfall if item.recording.name.startswith("D01")}
    items = []
    for item in sisfall:
        code = item.recording.name[:3]
        if code in GAITS:
            items.append(
                replace(item, episodes=Episodes([Episode(SETTLING_S, STEADY_S, GAITS[code])]))
            )
        elif (
            code in POSTURES
            and item.subject in walks
            and (episodes := posture_episodes(item, POSTURES[code]))
        ):
            recording = followed_by_walking(item, walks[item.subject])
            items.append(replace(item, recording=recording, episodes=Episodes(episodes)))
    return replace(sisfall, items=tuple(items))
