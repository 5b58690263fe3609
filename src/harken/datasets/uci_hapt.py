"""UCI's Human Activities and Postural Transitions: 30 people with a phone on the waist."""

from harken.data.dataset import Dataset, LabelledRecording, Source
from harken.data.episodes import Episode, Episodes
from harken.data.recording import Recording, Signal
from harken.data.units import GRAVITY_MPS2, Kind
from harken.datasets.archives import Archive, numbers

_DOWNLOAD = "smartphone+based+recognition+of+human+activities+and+postural+transitions"
ARCHIVE = Archive(
    "uci-hapt",
    f"https://archive.ics.uci.edu/static/public/341/{_DOWNLOAD}.zip",
    "4ac4ae064227c07045a99551876b54d204837e995e298b6488559e209b3deb09",
    (_DOWNLOAD, "HAPT Data Set"),
)
SOURCE = Source(
    "uci-hapt",
    "Recorded and labelled by Reyes-Ortiz, Oneto, Samà, Parra and Anguita (Neurocomputing, 2015)",
    "No commercial use",
    "waist",
)
RATE_HZ = 50.0
TEST_SUBJECTS = frozenset(f"{number:02}" for number in (2, 4, 9, 10, 12, 13, 18, 20, 24))
#: In the order of the set's own numbers, from 1.
ACTIVITIES = (
    "walking",
    "walking_upstairs",
    "walking_downstairs",
    "sitting",
    "standing",
    "lying",
    "stand_to_sit",
    "sit_to_stand",
    "sit_to_lie",
    "lie_to_sit",
    "stand_to_lie",
    "lie_to_stand",
)


def load() -> Dataset:
    signals, episodes = {}, dict[int, list[Episode]]()
    for match, content in ARCHIVE.files(r"RawData/(?:labels|(acc|gyro)_exp(\d+)_user(\d+))\.txt"):
        if match[1]:
            signals[match[2], match[3], match[1]] = numbers(match, content, 3)
            continue
        for experiment, _, activity, first, last in numbers(match, content, 5).astype(int).tolist():
            episode = Episode((first - 1) / RATE_HZ, last / RATE_HZ, ACTIVITIES[activity - 1])
            episodes.setdefault(experiment, []).append(episode)
    items = []
    for experiment, user in sorted({key[:2] for key in signals}):
        acc, gyr = signals[experiment, user, "acc"], signals[experiment, user, "gyro"]
        streams = (
            Signal.evenly_sampled(Kind.ACCELERATION, acc, RATE_HZ, GRAVITY_MPS2),
            Signal.evenly_sampled(Kind.ANGULAR_RATE, gyr, RATE_HZ),
        )
        recording = Recording(f"exp{experiment}_user{user}", streams)
        items.append(LabelledRecording(recording, user, Episodes(episodes[int(experiment)])))
    return Dataset(SOURCE, tuple(items), TEST_SUBJECTS)
