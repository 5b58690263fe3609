"""What the parts that watch one home share."""

from dataclasses import dataclass

from harken.monitor.alerts import wording
from harken.monitor.alerts.book import Book
from harken.monitor.config.schema import HomeConfig


@dataclass(frozen=True)
class Site:
    home: str
    config: HomeConfig
    book: Book

    def when(self, time_s: float) -> str:
        return wording.when(self.config.clock, time_s)
