"""A colour for each label."""

from collections.abc import Iterable
from itertools import cycle

from harken.data.episodes import FALL, NO_DATA, NOT_SEEN, NOT_WORN, OTHER

ALARM = "#c1121f"
_RESERVED = {
    FALL: ALARM,
    NO_DATA: "#e4e4e4",
    NOT_SEEN: "#cfd4c9",
    NOT_WORN: "#d9d2c2",
    OTHER: "#a9b4bf",
}
#: Far apart in hue or lightness, and without the red that marks falls.
_PALETTE = (
    "#3566a8", "#e69f00", "#1b9e77", "#8e5fb5", "#6cc3ee", "#8c5a2b", "#e58fc0", "#9bb53a",
    "#16324f", "#f0dc4f", "#0f5c45", "#c4b2e6", "#d8b48a", "#8fd9c0", "#70204f", "#6b6b1f",
)  # fmt: skip


def colours_of(labels: Iterable[str]) -> dict[str, str]:
    """Labels given first get the most distinct colours."""
    unused = cycle(_PALETTE)
    return {label: _RESERVED.get(label) or next(unused) for label in dict.fromkeys(labels)}
