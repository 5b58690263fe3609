"""Geometry of vectors whose x, y and z lie along the first axis."""

import numpy as np

from harken.data.arrays import Floats


def dot(a: Floats, b: Floats) -> Floats:
    product: Floats = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return product


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def direction(vectors: Floats) -> Floats:
    return vectors / (length(vectors) + 1e-9)


def chord(a: Floats, b: Floats) -> Floats:
    """The distance between two directions: their angle in radians when small, 2 when opposite."""
    return length(a - b)
