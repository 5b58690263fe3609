import io
import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import harken
from harken import HarkenError
from harken.methods.model_file import BUNDLED_FOLDER

WAIST = BUNDLED_FOLDER / "waist.harken"
STORED = Path(__file__).with_name("stored")


def edited(path, name, change, original=WAIST):
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(path, "w") as copy:
        for member in source.namelist():
            content = source.read(member)
            copy.writestr(member, change(content) if member == name else content)
    return path


def manifest_with(**changes):
    return lambda content: json.dumps(json.loads(content) | changes)


def array_with(change):
    def rewrite(content):
        saved = io.BytesIO()
        np.save(saved, change(np.load(io.BytesIO(content))))
        return saved.getvalue()

    return rewrite


@pytest.mark.parametrize("changes", [{"format_version": 2}, {"method": "not-invented-yet"}])
def test_a_newer_file_asks_for_an_upgrade(changes, tmp_path):
    with pytest.raises(HarkenError, match=r"newer Harken.*Upgrade"):
        harken.load_model(edited(tmp_path / "m", "manifest.json", manifest_with(**changes)))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("manifest.json", lambda content: content[:100]),
        ("manifest.json", manifest_with(labels=["one"])),
        ("manifest.json", manifest_with(streams=[])),
        ("manifest.json", manifest_with(settings=None, falls=None)),
        ("manifest.json", manifest_with(card=[])),
        ("committee/hidden_weights.npy", array_with(lambda array: array[:, :-1])),
        ("committee/output_biases.npy", array_with(lambda array: array * np.nan)),
        ("states/transitions.npy", array_with(lambda array: array.astype(object))),
        ("falls/feature.npy", array_with(lambda array: np.where(array < 0, array, array + 500))),
    ],
)
def test_a_file_whose_parts_do_not_fit_is_refused(name, change, tmp_path):
    with pytest.raises(HarkenError, match="damaged"):
        harken.load_model(edited(tmp_path / "m", name, change))


def test_a_cut_or_corrupted_file_is_refused(tmp_path):
    whole, path = WAIST.read_bytes(), tmp_path / "m"
    for place in range(200, len(whole) - 2000, len(whole) // 12):
        for content in (whole[:place], whole[:place] + b"\xff" * 80 + whole[place + 80 :]):
            path.write_bytes(content)
            with pytest.raises(HarkenError, match="damaged"):
                harken.load_model(path)


@pytest.mark.parametrize("path", sorted(STORED.rglob("*.harken")), ids=lambda path: path.stem)
def test_a_file_of_an_earlier_version_gives_the_answers_that_it_gave_then(path):
    """These files and their answers are never written again."""
    said = harken.predict(path, next(path.parent.glob("simulated.*"))).to_frame()
    assert_frame_equal(said, pl.read_csv(path.with_suffix(".csv")), abs_tol=0.005)


@pytest.mark.parametrize(
    ("method", "name", "change"),
    [
        ("boa-evchar", "manifest.json", manifest_with(labels=["one", "two"])),
        ("boa-evchar", "dbn/0.weight.npy", array_with(lambda array: array * np.nan)),
        ("boa-evchar", "window_scale/low.npy", array_with(lambda array: array[:-1])),
        ("gru-ecnn", "elm/output_weights.npy", array_with(lambda array: array[:, :-1])),
        ("gru-ecnn", "manifest.json", lambda text: text.replace(b'units": 32', b'units": 9e9')),
    ],
)
def test_a_published_methods_file_whose_parts_do_not_fit_is_refused(method, name, change, tmp_path):
    with pytest.raises(HarkenError, match="damaged"):
        harken.load_model(edited(tmp_path / "m", name, change, STORED / f"v1-{method}.harken"))


def test_the_bundled_models_are_small_and_state_their_terms_and_false_alarms():
    assert sum(path.stat().st_size for path in BUNDLED_FOLDER.iterdir()) < 5e6
    for name in ("waist", "wrist"):
        card = harken.load_model(name).card
        assert card.placement == name
        assert all(data.source.terms and data.source.credit for data in card.trained_on)
        assert any("a day, at most" in score for score in card.scores.values())
