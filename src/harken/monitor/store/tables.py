"""The tables as they are today. A change here needs a migration. Times are seconds since 1970."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()


def _key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _needed(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, nullable=False)


#: What it takes to go on after a restart.
homes = Table("homes", metadata, _key("home"), _needed("service"), _needed("state", JSON))

#: One stream of one message.
samples = Table(
    "samples",
    metadata,
    _key("home"),
    _key("start_s", Double),
    _key("device"),
    _key("kind"),
    _key("digest", BigInteger),
    _needed("person"),
    # Null once a label has kept it from expiring.
    Column("received_s", Double),
    # What was added to the device's own times.
    _needed("offset_s", Double),
    # For each sample, little-endian: microseconds after start_s as uint32; x, y, z as float32.
    _needed("data", LargeBinary),
    Index("samples_by_arrival", "received_s"),
)

events = Table(
    "events",
    metadata,
    _key("home"),
    _key("time_s", Double),
    _key("sensor"),
    _key("digest", BigInteger),
    _needed("source"),
    Column("received_s", Double),
    _needed("offset_s", Double),
    # Null if the sensor could not be reached.
    Column("value", Double),
    Index("events_by_arrival", "received_s"),
)

episodes = Table(
    "episodes",
    metadata,
    _key("home"),
    _key("person"),
    _key("is_fall", Boolean),
    _key("start_s", Double),
    _needed("end_s", Double),
    _needed("label"),
    _needed("confidence", Double),
)

days = Table(
    "days",
    metadata,
    _key("home"),
    _key("person"),
    _key("date"),
    _needed("summary", JSON),
    # The start, end and label of each band in the day's row.
    _needed("chart", JSON),
)

alerts = Table(
    "alerts",
    metadata,
    _key("id"),
    _needed("service"),
    _needed("home"),
    _needed("person"),
    _needed("kind"),
    _needed("subject"),
    _needed("text"),
    _needed("status"),
    _needed("since_s", Double),
    _needed("raised_s", Double),
    Column("ended_s", Double),
    Column("closed_s", Double),
    Column("closed_by", Text),
    _needed("rounds", Integer),
    _needed("repeat_s", Double),
    _needed("secret"),
    Column("is_real", Boolean),
    Column("judged_by", Text),
    _needed("poses", JSON),
    Index("alerts_by_time", "home", "raised_s"),
)

#: The outbox, and the record of who was told.
notifications = Table(
    "notifications",
    metadata,
    _key("id"),
    _needed("service"),
    _needed("home"),
    _needed("alert"),
    _needed("contact"),
    # Which of the contact's addresses, as these are secrets and are not stored.
    _needed("address", Integer),
    _needed("title"),
    _needed("body"),
    _needed("urgent", Boolean),
    _needed("created_s", Double),
    Column("sent_s", Double),
    Index("notifications_by_alert", "alert"),
)

#: What people say happened. Where two overlap, the later one holds.
labels = Table(
    "labels",
    metadata,
    _key("id"),
    _needed("home"),
    _needed("person"),
    _needed("start_s", Double),
    _needed("end_s", Double),
    _needed("label"),
    _needed("given_by"),
    _needed("given_s", Double),
    Index("labels_by_time", "home", "start_s"),
)

#: The digest is of a browser's cookie together with its user's password hash.
sign_ins = Table("sign_ins", metadata, _key("digest"), _needed("until_s", Double))
