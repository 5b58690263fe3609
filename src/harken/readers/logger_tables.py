"""The CSV files of ActiGraph and GENEActiv loggers, whose clock and columns stand in a preamble."""

import re
from dataclasses import replace
from datetime import timedelta, tzinfo

import polars as pl

from harken.data.errors import HarkenError
from harken.readers.columns import is_sensor_header, time_and_date, with_unit
from harken.readers.exports import Export
from harken.readers.options import ReadOptions
from harken.readers.sensor_table import RawStream, read_sensor_table
from harken.readers.tables import Table
from harken.readers.text_tables import Text
from harken.readers.times import logger_clock
from harken.readers.timestamps import DateOrder, parse_timestamps
from harken.readers.zones import seconds_since_1970, zone_named

_AXES = ["acc_x (g)", "acc_y (g)", "acc_z (g)"]
_ACTIGRAPH_UNITS = {"acc": "g", "gyr": "deg/s", "mag": "uT"}
_ORDERS: dict[str, DateOrder] = {"d": "dmy", "m": "mdy", "y": "ymd"}
#: A GENEActiv file of means has this many columns, and one of samples seven.
_EPOCH_COLUMNS = 12


def read_logger_table(text: Text, options: ReadOptions) -> list[RawStream] | None:
    """None if the text is from neither logger."""
    if re.search(r"(?i)Data (Table )?File Created By ActiGraph", text.first_line):
        return _actigraph(text, options)
    if re.match(r"(?i)\W*Device Type\W+GENEActiv", text.first_line):
        return _geneactiv(text, options)
    if re.search(r"(?i)\baxis ?1\W+axis ?2\b", "".join(text.opening)):
        raise _counts(text, "")
    return None


def _counts(text: Text, period: str) -> HarkenError:
    return HarkenError(
        f"{text.source.place}: it holds activity counts{period}, not raw acceleration. Export the "
        "raw data as CSV, or give the logger's own file."
    )


def _stated(text: Text, pattern: str) -> str:
    found = re.search(pattern, "".join(text.opening), re.IGNORECASE)
    return found[1].strip() if found else ""


def _actigraph(text: Text, options: ReadOptions) -> list[RawStream]:
    period = _stated(text, r"Epoch Period \(hh:mm:ss\) *([\d:]+)")
    if period.strip("0:"):
        raise _counts(text, f" for every {period}")
    table = text.under_header(is_sensor_header)
    if table is None and (table := text.named(["time", *_AXES], range(4))):
        table = table if ":" in text.opening[len(table.preamble)] else None
    table = _with_samples(text, table or text.named(_AXES, range(3)))
    headers = [with_unit(each, _ACTIGRAPH_UNITS.get(each[:3].lower())) for each in table.headers]
    order = options.date_order or _ORDERS.get(_stated(text, r"date format (\w)").lower())
    own = replace(options, timezone=None, date_order=order)
    if time_and_date(headers)[0] is not None:
        return _on_its_clock(read_sensor_table(table, own, Export(headers)), None, options.zone)
    start = _stated(text, r"Start Date +([^,;\t\n]+)") + _stated(
        text, r"Start Time( +[\d:]+)"
    ).rjust(9)
    start_s = seconds_since_1970(parse_timestamps(pl.Series([start]), order or "mdy"))[0]
    rate_hz = options.rate_hz or float(_stated(text, r" at (\d+) Hz") or 0)
    if not (order and start_s > 0 and rate_hz):
        raise HarkenError(
            f"{table.place}: the start, date format or rate is missing from its first lines. "
            "Export it again, or pass --date-order and --rate."
        )
    streams = read_sensor_table(table, replace(own, rate_hz=rate_hz), Export(headers))
    started = [raw.retimed([0.0], [start_s], replace(raw.clock, dated=True)) for raw in streams]
    return _on_its_clock(started, None, options.zone)


def _geneactiv(text: Text, options: ReadOptions) -> list[RawStream]:
    table = _with_samples(text, text.named(["time", *_AXES], range(4)))
    if len(table.headers) >= _EPOCH_COLUMNS:
        raise _counts(text, " or means")
    stated = zone_named(_stated(text, r"Time Zone\W+(GMT *[+-] ?[\d:]+)") or "none")
    streams = read_sensor_table(table, replace(options, timezone=None), Export(table.headers))
    return _on_its_clock(streams, stated.utcoffset(None) if stated else None, options.zone)


def _with_samples(text: Text, table: Table | None) -> Table:
    if table is None:
        raise HarkenError(f"{text.source.place}: there is a header but no samples.")
    return table


def _on_its_clock(
    streams: list[RawStream], utc_offset: timedelta | None, zone: tzinfo | None
) -> list[RawStream]:
    if not streams[0].clock.dated or streams[0].clock.zone:
        return streams
    shift_s, clock = logger_clock(streams[0].signal.store[:1].time_s[0], utc_offset, zone)
    return [raw.retimed([0.0], [shift_s], clock) for raw in streams]
