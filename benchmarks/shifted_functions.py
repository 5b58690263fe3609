"""Functions for optimizers, with their minimum of 0 moved away from the origin.

They take one position, or a population with a position in each row.
"""

import numpy as np

DIMENSIONS, POPULATION, GENERATIONS, SEEDS = 10, 30, 200, range(20)


def sphere(x):
    return (x * x).sum(axis=-1)


def rastrigin(x):
    return (x * x + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=-1)


def rosenbrock(x):
    a, b = x[..., :-1] + 1, x[..., 1:] + 1
    return (100 * (b - a * a) ** 2 + (1 - a) ** 2).sum(axis=-1)


#: Each is searched between minus and plus this, as is usual for it.
BOUNDS = {sphere: 100.0, rastrigin: 5.12, rosenbrock: 30.0}


def shifted(function, seed):
    shift = np.random.default_rng([7, seed]).uniform(-0.8, 0.8, DIMENSIONS) * BOUNDS[function]
    return lambda x: function(x - shift)
