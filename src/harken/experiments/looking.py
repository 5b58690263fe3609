"""Looking at a data set's frames once, on all machines, before anything goes through them twice."""

from harken.data.dataset import Dataset
from harken.data.footage import Views
from harken.experiments.workers import Machines
from harken.methods.camera.lenses import Lens
from harken.methods.camera.training import keeping, look_at
from harken.methods.needs import Need


def looked_at(machines: Machines, dataset: Dataset, need: Need, lens: Lens) -> Dataset:
    with machines.sharing((dataset, need, lens)) as workers:
        return keeping(dataset, need, lens, workers.map(_views, range(len(dataset)), "Frames"))


def _views(job: tuple[Dataset, Need, Lens], number: int) -> Views:
    dataset, need, lens = job
    views = look_at(dataset.items[number], need, lens)
    # A network need not travel back with each recording.
    return Views(None, views.time_s, views.items)
