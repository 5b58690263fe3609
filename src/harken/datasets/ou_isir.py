"""The OU-ISIR inertial gait set: two level walks a person, from the back of the waist."""

from harken.data.dataset import Dataset, Source
from harken.datasets.archives import Archive, numbers
from harken.datasets.precut import labelled_whole

ARCHIVE = Archive(
    "ou-isir",
    "Osaka University's Institute of Scientific and Industrial Research, by agreement",
    other_names=(
        "OU-InertialGaitData",
        "OU-IneritialGaitData",
        "AutomaticExtractionData_IMUZCenter",
    ),
)
SOURCE = Source(
    "ou-isir",
    "Recorded by Ngo, Makihara, Nagahara, Mukaigawa and Yagi (Pattern Recognition, 2014)",
    "By signed agreement only",
    "waist",
)
_RATE_HZ = 100.0


def load() -> Dataset:
    """Each person's first walk trains, and the second is the official test."""
    items = []
    for match, content in ARCHIVE.files(r"(T\d+_(ID\d+)_Center_seq\d+)\.csv"):
        values = numbers(match, content, 6, header_lines=2)[:, [3, 4, 5, 0, 1, 2]]
        items.append(labelled_whole(match[1], values, match[2], "walking", _RATE_HZ))
    items.sort(key=lambda item: item.recording.name)
    test = frozenset(i.recording.name for i in items if not i.recording.name.endswith("seq0"))
    return Dataset(SOURCE, tuple(items), test_recordings=test)
