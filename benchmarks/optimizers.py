"""The bat and arithmetic optimizers beside mealpy's, at equal evaluations over 20 seeds.

python benchmarks/optimizers.py PEER_PYTHON
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from printing import header, row
from shifted_functions import BOUNDS, DIMENSIONS, GENERATIONS, POPULATION, SEEDS, shifted

from harken.search.arithmetic import ArithmeticOptimizer
from harken.search.bat import BatOptimizer


def run(optimizer, function, seed, vectorized):
    upper, objective = np.full(DIMENSIONS, BOUNDS[function]), shifted(function, seed)
    start_s = time.perf_counter()
    search = optimizer(-upper, upper, population=POPULATION, generations=GENERATIONS, seed=seed)
    return search.minimize(
        objective, vectorized=vectorized
    ).best_value, time.perf_counter() - start_s


def medians(optimizer, vectorized):
    return np.array(
        [np.median([run(optimizer, f, seed, vectorized) for seed in SEEDS], axis=0) for f in BOUNDS]
    )


def show(title, results, one_by_one):
    values = (f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value, _ in results)
    row(title, *values, f"{1000 * np.mean(results, axis=0)[1]:.0f}{one_by_one}")


if __name__ == "__main__":
    output = subprocess.check_output([sys.argv[1], Path(__file__).with_name("mealpy_runs.py")])
    header("Median of the best value", ["", *(f.__name__.title() for f in BOUNDS), "ms a run"])
    for optimizer, theirs in ((BatOptimizer, "BA,"), (ArithmeticOptimizer, "AOA,")):
        one_by_one_ms = 1000 * medians(optimizer, False)[:, 1].mean()
        show(f"Harken {optimizer.__name__}", medians(optimizer, True), f" ({one_by_one_ms:.0f})")
        for title, results in json.loads(output).items():
            if theirs in title:
                show(f"mealpy {title}", results, "")
