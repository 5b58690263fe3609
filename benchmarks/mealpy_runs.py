"""The peer: mealpy's optimizers with their defaults. Runs in an environment of its own."""

import json
import time
from itertools import product

import numpy as np
from mealpy import AOA, BA, FloatVar
from shifted_functions import BOUNDS, DIMENSIONS, GENERATIONS, POPULATION, SEEDS, shifted

OPTIMIZERS = (BA.OriginalBA, BA.AdaptiveBA, AOA.OriginalAOA)


def run(optimizer, function, seed, in_unit_cube):
    bound, objective = BOUNDS[function], shifted(function, seed)
    low, high = (0.0, 1.0) if in_unit_cube else (-bound, bound)
    problem = {
        "obj_func": (lambda x: objective((2 * x - 1) * bound)) if in_unit_cube else objective,
        "bounds": FloatVar([low] * DIMENSIONS, [high] * DIMENSIONS),
        "minmax": "min",
        "log_to": None,
    }
    start_s = time.perf_counter()
    # Its first population comes before its first epoch.
    best = optimizer(epoch=GENERATIONS - 1, pop_size=POPULATION).solve(problem, seed=seed)
    return best.target.fitness, time.perf_counter() - start_s


if __name__ == "__main__":
    medians = {
        f"{optimizer.__name__}, {'unit cube' if in_unit_cube else 'usual bounds'}": [
            np.median([run(optimizer, f, seed, in_unit_cube) for seed in SEEDS], axis=0).tolist()
            for f in BOUNDS
        ]
        for optimizer, in_unit_cube in product(OPTIMIZERS, (False, True))
    }
    print(json.dumps(medians))
