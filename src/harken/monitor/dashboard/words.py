"""Times and labels as a relative would say them."""

from datetime import date, datetime

__all__ = ["ago", "at", "day", "label", "lasting"]

_LABELS = {"active": "moving about", "not_seen": "out of view", "away": "out"}


def label(name: str) -> str:
    text = _LABELS.get(name, name.replace("_", " "))
    return text[:1].upper() + text[1:]


def lasting(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    if seconds < 59.5:
        return f"{seconds:.0f} s"
    if hours >= 48:
        return f"{hours // 24} days"
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


def ago(moment: datetime, now: datetime) -> str:
    seconds = now.timestamp() - moment.timestamp()
    return "just now" if seconds < 60 else f"{lasting(seconds)} ago"


def day(which: date) -> str:
    return f"{which:%a} {which.day} {which:%b}"


def at(moment: datetime, now: datetime) -> str:
    """In the zone of `moment`, with the day unless it is today there."""
    today = now.astimezone(moment.tzinfo).date()
    year = f" {moment.year}" * ((today - moment.date()).days > 300)
    return f"{moment:%H:%M}" + f" on {day(moment)}{year}" * (moment.date() != today)
