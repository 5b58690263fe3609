"""The page that shows what was read, with the labels over the signals."""

from harken.data.episodes import Episodes
from harken.datasets.inspection import Inspection, doubts_of, labels_outside
from harken.report import traces
from harken.report.colours import colours_of
from harken.report.pages import render

_MOST_RECORDINGS = 40


def inspection_page(inspection: Inspection) -> str:
    shown = sorted(inspection.items, key=lambda item: not labels_outside(item))[:_MOST_RECORDINGS]
    everything = Episodes(episode for item in shown for episode in item.episodes)
    return render(
        "inspection.html",
        inspection=inspection,
        sections=[(item, doubts_of(item), traces.panels(item)) for item in shown],
        colours=colours_of(everything.seconds_by_label()),
        traces=traces,
    )
