import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest


def test_train_evaluate_and_predict_on_ones_own_folder(command, own_folder):
    assert command("train", own_folder, "-o", "mine", "--placement", "belt").code == 0
    assert "belt" in command("card", "mine").out

    evaluated = command("evaluate", own_folder, "--folds", 2, "--json", "--report", "scores.html")
    assert json.loads(evaluated.out)["activities"]["accuracy"] > 0.9
    assert "Confusion matrix" in Path("scores.html").read_text()
    again = command("evaluate", own_folder, "--model", "mine")
    assert "Falls missed" in again.out
    assert "Warning: The model was trained on 4 of these 4 people" in again.err

    predicted = command("predict", "mine", own_folder / "day0.csv", own_folder / "day1.csv")
    table = pl.read_csv(predicted.out.encode())
    assert table.columns == ["recording", "start", "end", "label", "confidence"]
    assert table.filter(label="fall")["recording"].to_list() == ["day0", "day1"]
    assert "day0: 1 fall detected. Placement assumed: belt, turned as in training." in predicted.err


@pytest.mark.parametrize(
    ("module", "option", "extra"),
    [("torch", "--method=gru-ecnn", "deep"), ("distributed", "--cluster=unused", "cluster")],
)
def test_a_missing_extra_is_one_line_with_its_install_command(own_folder, module, option, extra):
    program = "from harken.cli.app import main; import harken.data.extras as extras\n"
    program += "extras.find_spec = lambda name: None; main()"
    line = [sys.executable, "-c", program, "train", "mydata", "-o", "model", option]
    done = subprocess.run(line, cwd=own_folder.parent, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr == f"This needs {module}. Get it with: pip install 'harken[{extra}]'\n"


def test_inspect_tells_what_was_read(command, own_folder):
    (stream,) = json.loads(command("inspect", own_folder / "day0.csv", "--json").out)["streams"]
    first = pl.read_csv(own_folder / "day0.csv").row(0)[1:]
    expected = {"name": "acc", "kind": "acceleration", "samples": 4210, "rate_hz": 50, "start": 0}
    assert stream | expected | {"duration_s": 84.2, "first": list(first)} == stream
    assert "4,210" in command("inspect", own_folder / "day0.csv").out


def test_times_come_out_in_the_inputs_form(command, own_folder):
    table = pl.read_csv(own_folder / "day0.csv")
    noon = pl.datetime(2026, 7, 1, 12, time_zone="Europe/Madrid")
    table.with_columns(time=noon + pl.duration(milliseconds=pl.col("time") * 1000)).write_csv(
        "dated.csv"
    )
    assert command("predict", "waist", "dated.csv", "-o", "out.csv", "--live").out == ""
    assert (
        Path("out.csv")
        .read_text()
        .splitlines()[1]
        .startswith("dated,2026-07-01T12:00:00.000+02:00,")
    )


def test_the_demo_says_it_is_simulated_and_finds_the_fall(command):
    result = command("demo")
    assert "simulated" in result.out.splitlines()[0]
    assert "1 fall detected" in result.out
    assert "This recording is simulated" in Path("harken-demo/simulated.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict waist mydata/day0.csv empty.csv -o kept", "empty.csv: the file is empty"),
        ("predict waist absent.csv -o kept", "no such file"),
        ("predict waist mydata -o kept", "many recordings"),
        ("predict ankle mydata/day0.csv -o kept", "bundled models are camera, waist, wrist"),
        ("predict empty.csv mydata/day0.csv -o kept", "not a Harken model"),
        ("predict waist mydata/day0.csv -o kept --fall-threshold 7", "between 0 and 1"),
        ("predict waist mydata/day0.csv -o kept --report absent/r.html", "does not exist"),
        ("predict waist mydata/day0.csv -o mydata/day0.csv", "one of the inputs"),
        ("predict waist mydata/day0.csv mydata/day0.csv -o kept", "Several inputs"),
        ("inspect mydata/day0.csv --timezone Mars/Base", "Unknown time zone"),
        ("inspect mydata/day0.csv --acc-unit furlongs", "--acc-unit must be one of"),
        ("train mydata -o mydata/labels.csv", "one of the inputs"),
        ("train mydata -o kept --method magic", "Unknown method"),
        ("train mydata -o kept --set magic=1", "no setting 'magic'"),
        ("train mydata -o kept --set units=2.5", "whole number from 16 to 160"),
        ("train mydata -o kept --method gru-ecnn --any-orientation", "turned as in training"),
        ("train mydata -o kept --jobs 0", "at least 1"),
        ("tune mydata -o kept --trials 0", "at least 1 trial"),
        ("tune mydata -o kept --split random", "test people into the search"),
        ("tune mydata -o kept --metric luck", "Unknown metric"),
        ("reproduce default --report kept", "No paper is called"),
        ("train . -o kept", "needs one labels.csv"),
        ("evaluate nothing --report kept", "neither a folder"),
        ("evaluate mydata --split official --report kept", "no official split"),
    ],
)
def test_bad_input_gives_one_message_and_changes_nothing(command, own_folder, arguments, message):
    Path("kept").write_text("earlier work")
    Path("empty.csv").touch()
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    result = command(*arguments.split())
    assert (result.code, result.out, len(result.err.splitlines())) == (2, "", 1)
    assert message in result.err
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"numpy", "rich"}),
        ("predict waist mydata/day0.csv", {"sklearn", "lightgbm", "matplotlib", "optuna"}),
        ("train mydata -o model", {"torch", "optuna", "distributed"}),
    ],
)
def test_a_command_imports_only_what_it_needs(own_folder, arguments, unwanted):
    line = [sys.executable, "-X", "importtime", "-m", "harken", *arguments.split()]
    done = subprocess.run(line, cwd=own_folder.parent, capture_output=True, text=True, check=True)
    imported = {each.rpartition("|")[2].strip() for each in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted
