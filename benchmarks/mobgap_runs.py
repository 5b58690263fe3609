"""mobgap's whole pipeline, run by gait.py in an environment of its own.

python mobgap_runs.py WALKS.pickle ANSWERS.pickle
"""

import pickle
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

warnings.simplefilter("ignore")

from mobgap.data import GaitDatasetFromData  # noqa: E402
from mobgap.pipeline import MobilisedPipelineUniversal  # noqa: E402

COLUMNS = [f"{sensor}_{axis}" for sensor in ("acc", "gyr") for axis in "xyz"]
MEASURES = ["cadence_spm", "walking_speed_mps", "stride_length_m"]


def run(walk):
    rate_hz, started_s = walk["rate_hz"], time.process_time()
    dataset = GaitDatasetFromData(
        {"walk": {"LowerBack": pd.DataFrame(walk["values"], columns=COLUMNS)}},
        rate_hz,
        {"walk": {key: walk[key] for key in ("height_m", "sensor_height_m", "cohort")}},
        {"walk": {"measurement_condition": "laboratory"}},
        single_sensor_name="LowerBack",
    )
    result = MobilisedPipelineUniversal().run(dataset[0])
    cpu_s = time.process_time() - started_s
    contacts, bouts = result.raw_ic_list_, result.per_wb_parameters_
    return {
        "contacts_s": (contacts["ic"].to_numpy(float) / rate_hz).tolist() if len(contacts) else [],
        "bouts": [
            [bout["start"] / rate_hz, bout["end"] / rate_hz, *np.array(bout[MEASURES], float)]
            for _, bout in bouts.iterrows()
        ],
        "cpu_s": cpu_s,
    }


if __name__ == "__main__":
    walks = pickle.loads(Path(sys.argv[1]).read_bytes())
    run(walks[0])  # Compiles.
    Path(sys.argv[2]).write_bytes(pickle.dumps([run(walk) for walk in walks]))
