"""Dates and times of day as text, in the forms that programs and spreadsheets write."""

import re
from datetime import UTC, datetime, tzinfo
from typing import Literal, NamedTuple

import polars as pl

DateOrder = Literal["dmy", "mdy", "ymd"]

_OFFSET = r"[+-]\d\d(?::?\d\d)?"
#: At the end of a timestamp.
ZONE = rf"(?i):\d\d(?:[.,:]\d+)? ?(?:[AP]M ?)?((?:UTC|GMT)?{_OFFSET}|Z|UTC|GMT)$"
_TIMESTAMP = re.compile(
    r"(?P<date>(?P<a>\d{1,4}|[a-z]{3,9})(?P<ab>[-/., ]+)(?P<b>\d\d?|[a-z]{3,9})(?P<bc>[-/., ]+)"
    r"(?P<c>\d{4}|\d\d?))(?:(?P<joint>[T_, ]+)\d\d?:\d\d(?P<seconds>:\d\d(?P<part>[.,:]\d+)?)?"
    rf"(?P<half> ?[AP]M)?(?P<named> ?(?:UTC|GMT|Z)?)(?P<offset>{_OFFSET})?)?",
    re.IGNORECASE,
)
_DATE_LIKE = re.compile(r"(?i)\d+[-/.]\d\d?[-/.]\d|(\d\d?\W+[a-z]{3,9}|[a-z]{3,9}\W+\d\d?)\W+\d\d")
_STOPWATCH = r"^(\d+):(\d\d)(?::(\d\d))?(?:[.,:](\d+))?(?: ?([AaPp])[Mm])?$"
_YEAR_LAST = r"^(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)(?:\D|$)"
#: A spreadsheet leaves out seconds, or midnight, where they are zero.
_MOST_FORMS = 8


class Readings(NamedTuple):
    """Of a clock or a stopwatch, without a date."""

    seconds: pl.Series
    #: Whether they have only two fields, which are taken as minutes and seconds.
    two_fields: bool


def looks_like_a_date(text: str) -> bool:
    return bool(_DATE_LIKE.match(text))


def looks_like_a_reading(text: str) -> bool:
    return bool(re.match(_STOPWATCH, text))


def zone_in(timestamp: str) -> tzinfo | None:
    if not (written := re.search(ZONE, timestamp)):
        return None
    offset = re.search(_OFFSET, written[1])
    try:
        return datetime.fromisoformat(f"2000-01-01T00:00{offset[0]}").tzinfo if offset else UTC
    except ValueError:
        return None


def date_orders(text: pl.Series) -> list[DateOrder]:
    """The orders in which these dates can be read, or none if the order makes no difference."""
    dates = text.str.head(11).unique().str.extract_groups(_YEAR_LAST).struct.unnest().drop_nulls()
    if not dates.height:
        return []
    first, marks, second, last = dates.get_columns()
    short_year, (first, second, last) = (
        len(last[0]) == 2,
        (each.cast(int) for each in (first, second, last)),
    )
    day_first, month_first = (second <= 12).all(), (first <= 12).all() and marks[0] != "."
    # From day to day it is not the year that changes.
    year_first = short_year and day_first and marks[0] != "." and first.n_unique() == 1
    year_first = year_first and (first >= 10).all() and (last <= 31).all()
    if (first == second).all() and not year_first:
        return []
    possible: dict[DateOrder, bool] = {"dmy": day_first, "mdy": month_first, "ymd": year_first}
    return [order for order, can_be in possible.items() if can_be] or ["dmy"]


def parse_timestamps(text: pl.Series, order: DateOrder) -> pl.Series:
    """In UTC if the first names a zone. From the first that cannot be read on, some are null."""
    if not (first := text.drop_nulls().first()):
        return pl.Series(values=[None] * len(text), dtype=pl.Datetime("us"))
    if re.search(r":\d\d,\d", str(first)):
        text = text.str.replace(r"(:\d\d),(\d)", "${1}.${2}")
    moments, zoned = (
        pl.Series(values=[None] * len(text), dtype=pl.Datetime("us")),
        zone_in(str(first)),
    )
    for _ in range(_MOST_FORMS):
        if not len(rows := (moments.is_null() & text.is_not_null()).arg_true()):
            break
        example = text[rows[0]]
        if not (form := _format(example, order)) or (zone_in(example) is None) != (zoned is None):
            break
        parsed = text.gather(rows).str.to_datetime(form, time_unit="us", strict=False)
        moments = moments.scatter(rows, parsed.dt.replace_time_zone(None))
    return moments.set(~moments.dt.year().is_between(1900, 2200).fill_null(True), None)


def _format(example: str, order: DateOrder) -> str | None:
    if not (found := _TIMESTAMP.fullmatch(example)):
        return None
    a, b, c = found["a"], found["b"], found["c"]
    fields = (
        "ymd"
        if len(a) == 4 and a.isdigit()
        else "mdy"
        if a.isalpha()
        else "dmy"
        if b.isalpha()
        else order
    )
    year = a if fields == "ymd" else c
    codes = {
        "d": "%d",
        "m": "%m" if (a + b).isdigit() else "%B",
        "y": "%Y" if len(year) == 4 else "%y",
    }
    form = codes[fields[0]] + found["ab"] + codes[fields[1]] + found["bc"] + codes[fields[2]]
    if not found["joint"]:
        return form
    form += found["joint"] + ("%I:%M" if found["half"] else "%H:%M")
    if found["seconds"]:
        form += ":%S:%3f" if (found["part"] or "").startswith(":") else ":%S%.f"
    return (
        form
        + re.sub(r"\S+", "%p", found["half"] or "")
        + found["named"]
        + "%#z" * bool(found["offset"])
    )


def parse_readings(text: pl.Series) -> Readings:
    """13:05:09.25, 1:05:09 PM or 05:09.25, in seconds. One that cannot be read is null."""
    fields = text.str.extract_groups(_STOPWATCH).struct.unnest().get_columns()
    large, middle, small = (each.cast(pl.Float64) for each in fields[:3])
    part_s, half = ("0." + fields[3].fill_null("0")).cast(pl.Float64), fields[4].str.to_lowercase()
    hours = (large % 12 + 12 * (half == "p").cast(int)).fill_null(large)
    has_hours = small.is_not_null() | half.is_not_null()
    whole_s = (3600 * hours + 60 * middle + small.fill_null(0)).zip_with(
        has_hours, 60 * large + middle
    )
    return Readings(whole_s + part_s, not has_hours.any())
