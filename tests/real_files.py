"""Files from real devices, which lie beside the public sets."""

import os
from pathlib import Path

import pytest


def real_export(name):
    path = Path(os.environ.get("HARKEN_DATA", "nowhere/data")).resolve().with_name("exports") / name
    if not path.exists():
        pytest.skip("there is no folder of exports beside the one that HARKEN_DATA names")
    return path
