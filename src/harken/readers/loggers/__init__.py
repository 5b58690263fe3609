"""The binary files of research loggers: Axivity, ActiGraph and GENEActiv."""

from pathlib import Path

from harken.data.errors import HarkenError
from harken.readers.limits import check_size
from harken.readers.loggers.actigraph import read_gt3x
from harken.readers.loggers.axivity import read_cwa
from harken.readers.loggers.geneactiv import read_bin
from harken.readers.options import ReadOptions
from harken.readers.sensor_table import RawStream

_READERS = {".cwa": read_cwa, ".gt3x": read_gt3x, ".bin": read_bin}
LOGGER_ENDINGS = tuple(_READERS)


def read_logger(path: Path, options: ReadOptions) -> list[RawStream]:
    """The streams of a file that ends in one of `LOGGER_ENDINGS`, in g, deg/s and µT."""
    try:
        check_size(str(path), path.stat().st_size)
        return _READERS[path.suffix.lower()](path, options)
    except OSError as error:
        raise HarkenError(f"{path}: cannot be read ({error.strerror or error}).") from error
