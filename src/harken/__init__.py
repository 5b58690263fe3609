"""Harken tells what a person is doing, and whether they have fallen."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harken.ambient.routine import Routine
    from harken.api.learning import evaluate, load_dataset, reproduce, train, tune
    from harken.api.reports import inspect, write_report
    from harken.api.using import analyze_gait, predict, read, routine
    from harken.data.clock import Clock
    from harken.data.dataset import Dataset
    from harken.data.episodes import Episode
    from harken.data.errors import HarkenError, HarkenWarning
    from harken.data.events import Events
    from harken.data.footage import Frames
    from harken.data.recording import Recording
    from harken.data.samples import Samples
    from harken.experiments.results import Evaluation
    from harken.methods.gait import Gait
    from harken.methods.gait_tracker import GaitTracker
    from harken.methods.model import Model
    from harken.methods.model_file import load_model, save_model
    from harken.methods.prediction import Prediction
    from harken.methods.tracker import Tracker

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

#: Each is imported on first use, so that a command loads only what it needs.
_MODULES = {
    "ambient.routine": ["Routine"],
    "api.learning": ["evaluate", "load_dataset", "reproduce", "train", "tune"],
    "api.reports": ["inspect", "write_report"],
    "api.using": ["analyze_gait", "predict", "read", "routine"],
    "data.clock": ["Clock"],
    "data.dataset": ["Dataset"],
    "data.episodes": ["Episode"],
    "data.errors": ["HarkenError", "HarkenWarning"],
    "data.events": ["Events"],
    "data.footage": ["Frames"],
    "data.recording": ["Recording"],
    "data.samples": ["Samples"],
    "experiments.results": ["Evaluation"],
    "methods.gait": ["Gait"],
    "methods.gait_tracker": ["GaitTracker"],
    "methods.model": ["Model"],
    "methods.model_file": ["load_model", "save_model"],
    "methods.prediction": ["Prediction"],
    "methods.tracker": ["Tracker"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"harken.{module}"), name)
    raise AttributeError(f"module 'harken' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
