import signal
import subprocess
import sys

import pytest
from servers import wait_for

#: It writes half of the file, says so, and takes its time over the rest.
SLOW_DISK = """
import pathlib, time
from harken.cli.app import main
from harken.data import files

def write(content, file):
    file.write(b"half")
    pathlib.Path("writing").touch()
    time.sleep(60)

files._write = write
main()
"""


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_what_was_there(own_folder, tmp_path, how):
    (tmp_path / "out.csv").write_text("before")
    arguments = "predict", "waist", own_folder / "day0.csv", "-o", "out.csv"
    command = [sys.executable, "-c", SLOW_DISK, *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        wait_for((tmp_path / "writing").exists, 120)
        process.send_signal(how)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert sorted(each.name for each in tmp_path.iterdir()) == ["mydata", "out.csv", "writing"]
    assert (tmp_path / "out.csv").read_text() == "before"
