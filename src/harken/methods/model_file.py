"""The model file: a zip of a JSON manifest and plain arrays. Opening one runs no code."""

import io
import json
import zipfile
import zlib
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from harken.data.dataset import Source
from harken.data.errors import HarkenError, listed
from harken.data.extras import MissingExtraError
from harken.data.files import PathLike, write_atomically
from harken.data.units import Kind
from harken.learning.pooling import Pool
from harken.learning.stored import Arrays, under, with_prefix
from harken.methods.camera.lenses import BodyLens, Lens
from harken.methods.contract import Detector, Recognizer, stored_recognizer
from harken.methods.falls import FallDetector
from harken.methods.fusion import FusedRecognizer
from harken.methods.inertial import InertialRecognizer
from harken.methods.model import Card, Model, TrainingData
from harken.methods.needs import Need
from harken.methods.published import ANY_STREAMS, PUBLISHED, WHOLE_FRAMES

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 2**30

BUNDLED_FOLDER = Path(__file__).with_name("bundled")
_METHODS = {InertialRecognizer.method, *PUBLISHED}
_MANIFEST = "manifest.json"


def save_model(model: Model, path: PathLike) -> None:
    """Write a model file, whole or not at all. The same model always gives the same bytes."""
    manifest, arrays = _take_apart(model)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:

        def add(name: str, content: str | bytes) -> None:
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

        add(_MANIFEST, json.dumps(manifest, indent=2, allow_nan=False))
        for name, array in arrays.items():
            saved = io.BytesIO()
            np.save(saved, np.asarray(array, order="C"), allow_pickle=False)
            add(f"{name}.npy", saved.getvalue())
    write_atomically({Path(path): packed.getvalue()})


def load_model(source: PathLike) -> Model:
    """Open a model file, or a bundled model by its name: `waist`, `wrist` or `camera`."""
    path = Path(source)
    if not path.is_file():
        bundled = {file.stem: file for file in sorted(BUNDLED_FOLDER.glob("*.harken"))}
        if str(source) not in bundled:
            raise HarkenError(
                f"{source}: no such model file. The bundled models are {listed(bundled)}."
            )
        path = bundled[str(source)]
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError("it unpacks to more than 1 GiB")
            manifest = json.loads(archive.read(_MANIFEST))
            format_version, method = manifest["format_version"], manifest["method"]
            if format_version <= FORMAT_VERSION and method in _METHODS:
                arrays = {
                    name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                    for name in archive.namelist()
                    if name.endswith(".npy")
                }
                return _put_together(manifest, arrays, path.stem)
    except MissingExtraError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        AttributeError,
        EOFError,
        LookupError,
        MemoryError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise HarkenError(
            f"{source}: damaged, or not a Harken model file ({error}). Copy or train it again."
        ) from error
    raise HarkenError(
        f"{source}: made by a newer Harken (format version {format_version}, method {method}); "
        f"this one reads format version {FORMAT_VERSION}. Upgrade Harken."
    )


def _take_apart(model: Model) -> tuple[dict[str, Any], Arrays]:
    described, recognizer_arrays = stored_recognizer(model.recognizer)
    arrays, falls = dict(recognizer_arrays), []
    for number, detector in enumerate(model.fall_detectors):
        own, own_arrays = detector.to_stored()
        arrays |= with_prefix(own_arrays, f"more_falls/{number - 1}") if number else own_arrays
        falls.append({"stream": asdict(detector.need), **own, "threshold": detector.threshold})
    for lens in model.lenses.values():
        arrays |= lens.to_arrays()
    manifest = {
        "format_version": FORMAT_VERSION,
        "written_by": f"harken {version('harken')}",
        "method": model.method,
        **described,
        "falls": falls[0] if falls else None,
        "more_falls": falls[1:],
        "card": asdict(model.card),
    }
    return manifest, arrays


def _need(stored: dict[str, str]) -> Need:
    return Need(Kind(stored["kind"]), stored["device"])


def _recognizer(method: str, described: dict[str, Any], arrays: Arrays) -> Recognizer:
    labels, needs = list(map(str, described["labels"])), list(map(_need, described["streams"]))
    settings = described["settings"]
    stored = labels, needs, settings, arrays
    if method == ANY_STREAMS:
        from harken.methods.ioht.recognizer import IohtRecognizer

        return IohtRecognizer.from_stored(*stored)
    if "members" in settings:
        members = [
            _recognizer(method, member, under(arrays, f"members/{number}"))
            for number, member in enumerate(settings["members"])
        ]
        prior = np.array(settings["prior"], np.float64)
        return FusedRecognizer(labels, members, prior, Pool(**settings["pool"]))
    if "joint_odds" in settings:
        from harken.methods.joint import JointRecognizer

        return JointRecognizer.from_stored(*stored)
    if needs[0].kind is Kind.EVENTS:
        from harken.methods.home.recognizer import HomeRecognizer

        return HomeRecognizer.from_stored(labels, settings, arrays)
    if needs[0].kind.from_camera:
        from harken.methods.camera.recognizer import ClipRecognizer

        return ClipRecognizer.from_stored(method, *stored)
    if method in PUBLISHED:
        from harken.methods.windowed import WindowRecognizer

        return WindowRecognizer.from_stored(method, *stored)
    return InertialRecognizer.from_stored(*stored)


def _detector(method: str, falls: dict[str, Any], arrays: Arrays) -> Detector:
    need = _need(falls["stream"])
    if "fallen" in falls:
        from harken.methods.camera.fallen import FallenDetector

        return FallenDetector.from_stored(method, need, falls, arrays)
    if need.kind.from_camera:
        from harken.methods.camera.falls import DescentDetector

        return DescentDetector.from_stored(need, falls, arrays)
    return FallDetector.from_stored(need, falls, arrays)


def _lens(method: str, need: Need, arrays: Arrays, *, for_falls: bool) -> Lens:
    if method == WHOLE_FRAMES:
        from harken.methods.camera.resnet_lens import ResNetLens

        return ResNetLens.from_arrays(arrays)
    if method == ANY_STREAMS:
        from harken.methods.ioht.lens import BlobLens

        return BlobLens(need.kind, finds_people=for_falls)
    return BodyLens(need.kind)


def _put_together(manifest: dict[str, Any], arrays: Arrays, name: str) -> Model:
    card, method, falls = manifest["card"], manifest["method"], manifest["falls"]
    trained_on = tuple(
        TrainingData(Source(**data["source"]), tuple(data["subjects"]), data["recordings"])
        for data in card["trained_on"]
    )
    about = Card(card["placement"], trained_on, dict(card["scores"]), card["target"])
    recognizer = None if manifest["settings"] is None else _recognizer(method, manifest, arrays)
    detectors = [_detector(method, falls, arrays)] if falls else []
    for number, more in enumerate(manifest.get("more_falls", ())):
        detectors.append(_detector(method, more, under(arrays, f"more_falls/{number}")))
    model = Model(recognizer, tuple(detectors), about, name)
    cameras = (need for need in model.needs if need.kind.from_camera)
    lenses = {need.name: _lens(method, need, arrays, for_falls=bool(falls)) for need in cameras}
    return replace(model, own_lenses=lenses).with_fall_threshold(falls and falls["threshold"])
