"""The public data sets, by name."""

from collections.abc import Callable

from harken.data.dataset import Dataset
from harken.data.errors import HarkenError, listed
from harken.datasets import sisfall, sphere, uci_hapt, uci_har, weda_fall

LOADERS: dict[str, Callable[[], Dataset]] = {
    module.SOURCE.name: module.load for module in (uci_hapt, uci_har, sisfall, weda_fall, sphere)
}


def load_public(name: str) -> Dataset:
    if name not in LOADERS:
        raise HarkenError(
            f"{name}: neither a folder with a labels.csv nor a public data set ({listed(LOADERS)})."
        )
    try:
        return LOADERS[name]()
    except LookupError as error:
        raise HarkenError(
            f"{name}: this copy is incomplete (it lacks {error}). Get it again."
        ) from error
