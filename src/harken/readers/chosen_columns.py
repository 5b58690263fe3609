"""--columns: the user's names for a table's columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from harken.data.errors import HarkenError, listed
from harken.data.names import name_key
from harken.readers.columns import is_sensor_header, with_unit, words_and_unit
from harken.readers.event_table import event_columns, is_event_header
from harken.readers.tables import Table
from harken.readers.text_tables import Text

_SKIPPED = {"", "-", "_"}


@dataclass(frozen=True)
class ChosenColumns:
    #: A name for each column in turn, or "" to leave it out.
    in_turn: list[str]
    #: Or, for some, the new name and the file's own.
    renamed: list[tuple[str, str]]

    @staticmethod
    def of(columns: str | Sequence[str] | Mapping[str, str]) -> "ChosenColumns":
        if isinstance(columns, Mapping):
            return ChosenColumns([], [_new_first(*pair) for pair in columns.items()])
        items = [
            each.strip()
            for each in (re.split("[,;]", columns) if isinstance(columns, str) else columns)
        ]
        if all("=" in item for item in items):
            pairs = (item.partition("=") for item in items)
            return ChosenColumns([], [_new_first(a.strip(), b.strip()) for a, _, b in pairs])
        names = ["" if item in _SKIPPED else item for item in items]
        if any("=" in name for name in names) or not (
            is_sensor_header(names) or is_event_header(names)
        ):
            raise HarkenError(
                "--columns takes a name for each column, as in time,acc_x,acc_y,acc_z or "
                f"time,sensor,value, or pairs such as time=Zeit,acc_x=ch1; not {listed(items)}."
            )
        return ChosenColumns(names, [])

    def find(self, text: Text) -> Table | None:
        """The table in a text that these names fit."""
        if self.renamed:
            return text.under_header(self.fit)
        words = () if is_sensor_header(self.in_turn) else event_columns(self.in_turn)
        worded = {at for role, at in dict(words).items() if role in {"sensor", "value"}}
        numeric = [at for at, name in enumerate(self.in_turn) if name and at not in worded]
        return text.named(self.in_turn, numeric)

    def fit(self, headers: Sequence[str]) -> bool:
        return len(headers) >= len(self.in_turn) and self._new_names(headers) is not None

    def applied(self, table: Table, headers: Sequence[str]) -> Table:
        """`headers` are the names that the table's columns would otherwise go by."""
        if self.in_turn:
            return replace(
                table, headers=[*self.in_turn, *[""] * (len(headers) - len(self.in_turn))]
            )
        new = self._new_names(table.headers) or {}
        taken = [words_and_unit(name)[0] for name in new.values()]
        return replace(
            table,
            headers=[
                with_unit(new[at], words_and_unit(table.headers[at])[1])
                if at in new
                else header * (words_and_unit(header)[0] not in taken)
                for at, header in enumerate(headers)
            ],
        )

    def _new_names(self, headers: Sequence[str]) -> dict[int, str] | None:
        """By position, if all the columns are there."""
        positions = {
            name_key(re.sub(r" *[(\[].*", "", each)): at for at, each in enumerate(headers)
        }
        positions |= {name_key(each): at for at, each in enumerate(headers)}
        if any(name_key(own) not in positions for _, own in self.renamed):
            return None
        return {positions[name_key(own)]: new for new, own in self.renamed}


def _new_first(left: str, right: str) -> tuple[str, str]:
    """A pair may as well be written the other way round, as it is for renaming in pandas."""

    def is_known(name: str) -> bool:
        return is_sensor_header([name, name]) or bool(event_columns([name]))

    return (right, left) if is_known(right) and not is_known(left) else (left, right)
