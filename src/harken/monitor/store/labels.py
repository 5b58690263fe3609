"""What people have taught: labels, and their verdicts on falls."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, select

from harken.data.episodes import FALL, OTHER, Episode, Episodes
from harken.monitor.alerts.alert import AlertKind
from harken.monitor.store import tables
from harken.monitor.store.journal import Write

#: Readings this near to a label do not expire, and are exported with it.
CONTEXT_S = 600.0
LONGEST_LABEL_S = 16 * 3600.0
#: A judged alert stands for this much time either side of its impact.
_IMPACT_S = 1.0
_IS_JUDGED_FALL = tables.alerts.c.is_real.is_not(None) & tables.alerts.c.kind.in_(
    [kind.value for kind in AlertKind if kind.is_fall]
)


class Label(NamedTuple):
    id: str
    home: str
    person: str
    start_s: float
    end_s: float
    label: str
    given_by: str
    given_s: float

    @property
    def episode(self) -> Episode:
        return Episode(self.start_s, self.end_s, self.label)


def label_write(label: Label) -> Write:
    return Write(tables.labels, label._asdict())


def remove_label(home: str, person: str, label_id: str, connection: Connection) -> Label | None:
    column = tables.labels.c
    own = (column.home == home) & (column.person == person) & (column.id == label_id)
    row = connection.execute(delete(tables.labels).where(own).returning(tables.labels)).first()
    return Label(*row) if row else None


class Teaching(NamedTuple):
    #: In the order in which they were given.
    labels: Sequence[Label]
    #: `fall` for a real one, and `other` for a false one.
    verdicts: Sequence[Label]

    def over(self, found: Episodes) -> Episodes:
        """What was recognised, as corrected. A verdict outweighs a label."""
        activities, falls = found.activities, list(found.falls)
        for each in (*self.labels, *self.verdicts):
            if each.label == FALL or each in self.verdicts:
                falls = [fall for fall in falls if not _touches(fall, each)]
                falls += [each.episode] * (each.label == FALL)
            else:
                activities = activities.under(each.episode)
        return Episodes([*activities, *falls])

    @property
    def spans_s(self) -> Iterable[tuple[float, float]]:
        return ((each.start_s, each.end_s) for each in (*self.labels, *self.verdicts))


def _touches(fall: Episode, label: Label) -> bool:
    return fall.start_s <= label.end_s + _IMPACT_S and label.start_s - _IMPACT_S <= fall.end_s


def stored_teaching(
    connection: Connection,
    home: str,
    person: str,
    start_s: float = -math.inf,
    end_s: float = math.inf,
) -> Teaching:
    label, alert = tables.labels.c, tables.alerts.c
    given = select(tables.labels).where(label.home == home, label.person == person)
    given = given.where(label.start_s < end_s, label.end_s > start_s).order_by(label.given_s)
    judged = select(alert.id, alert.since_s, alert.is_real, alert.judged_by).where(
        (alert.home == home) & (alert.person == person) & _IS_JUDGED_FALL,
        alert.since_s.between(start_s, end_s),
    )
    return Teaching(
        [Label(*row) for row in connection.execute(given)],
        [
            Label(key, home, person, s - _IMPACT_S, s + _IMPACT_S, FALL if real else OTHER, by, s)
            for key, s, real, by in connection.execute(judged)
        ],
    )


def is_taught(readings: Table) -> ColumnElement[bool]:
    """Whether a row of samples or of events lies near a label or a judged fall."""
    label, alert, own = tables.labels.c, tables.alerts.c, readings.c
    time_s = own.start_s if readings is tables.samples else own.time_s
    from_s, until_s = time_s - CONTEXT_S, time_s + CONTEXT_S
    labelled = exists().where(
        label.home == own.home,
        label.start_s.between(from_s - LONGEST_LABEL_S, until_s),
        label.end_s >= from_s,
    )
    judged = exists().where(
        alert.home == own.home,
        # For the index. An alert is raised within a day of its readings, which may come late.
        alert.raised_s.between(from_s - 60, until_s + 2 * 86_400),
        alert.since_s.between(from_s, until_s),
        _IS_JUDGED_FALL,
    )
    if readings is tables.samples:
        return labelled.where(label.person == own.person) | judged.where(alert.person == own.person)
    return labelled | judged
