"""Harken tells what a person is doing, and whether they have fallen."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harken.api import (
        Clock,
        Dataset,
        Episode,
        Evaluation,
        Events,
        Frames,
        Gait,
        GaitTracker,
        HarkenError,
        HarkenWarning,
        Model,
        Prediction,
        Recording,
        Routine,
        Samples,
        Tracker,
        analyze_gait,
        evaluate,
        inspect,
        load_dataset,
        load_model,
        predict,
        read,
        reproduce,
        routine,
        save_model,
        train,
        tune,
        write_report,
    )

__all__ = [
    "Clock",
    "Dataset",
    "Episode",
    "Evaluation",
    "Events",
    "Frames",
    "Gait",
    "GaitTracker",
    "HarkenError",
    "HarkenWarning",
    "Model",
    "Prediction",
    "Recording",
    "Routine",
    "Samples",
    "Tracker",
    "analyze_gait",
    "evaluate",
    "inspect",
    "load_dataset",
    "load_model",
    "predict",
    "read",
    "reproduce",
    "routine",
    "save_model",
    "train",
    "tune",
    "write_report",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts at once.
    if name in __all__:
        return getattr(import_module("harken.api"), name)
    raise AttributeError(f"module 'harken' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
