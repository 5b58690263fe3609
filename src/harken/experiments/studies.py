"""An Optuna study in a file, which a search goes on with after it was stopped."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import optuna
from optuna.trial import TrialState
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from harken.data.errors import HarkenError


@dataclass(frozen=True)
class OpenStudy:
    study: optuna.Study
    #: The trials that were under way when the last run stopped.
    unfinished: list[optuna.Trial]


@contextmanager
def open_study(path: Path | None, name: str, *, prune_after: int) -> Iterator[OpenStudy]:
    """The study of this name, new or not. Without a path it is kept in memory.

    Once `prune_after` trials are complete, one that falls below their median is pruned.
    """
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    storage: optuna.storages.BaseStorage = optuna.storages.InMemoryStorage()
    try:
        if path:
            url = URL.create("sqlite", database=str(path.resolve()))
            storage = optuna.storages.RDBStorage(url.render_as_string())
        study = optuna.create_study(
            storage=storage,
            study_name=name,
            direction="maximize",
            pruner=optuna.pruners.MedianPruner(n_startup_trials=prune_after),
            load_if_exists=True,
        )
        study_id = storage.get_study_id_from_name(name)
        unfinished = [
            optuna.Trial(study, storage.get_trial_id_from_study_id_trial_number(study_id, t.number))
            for t in study.get_trials(states=[TrialState.RUNNING])
        ]
        yield OpenStudy(study, unfinished)
    except (SQLAlchemyError, optuna.exceptions.StorageInternalError) as error:
        raise HarkenError(
            f"{path}: the search's record is damaged or cannot be written. Move it away to start "
            "afresh."
        ) from error
    finally:
        optuna.logging.set_verbosity(verbosity)
        if isinstance(storage, optuna.storages.RDBStorage):
            storage.remove_session()
            storage.engine.dispose()
