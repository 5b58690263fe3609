"""Making probabilities match how often they are right."""

from dataclasses import dataclass

import numpy as np

from harken.data.arrays import Floats, Integers


@dataclass(frozen=True)
class Calibration:
    """Probabilities raised to `power`, then mixed with a `floor` share of even odds.

    Neither step changes which class comes first.
    """

    power: float = 1.0
    floor: float = 0.0

    def __call__(self, probabilities: Floats) -> Floats:
        odds = np.exp(self.power * np.log(probabilities + 1e-30))
        shares = odds / odds.sum(axis=1, keepdims=True)
        calibrated: Floats = (1 - self.floor) * shares + self.floor / shares.shape[1]
        return calibrated

    @staticmethod
    def fit(probabilities: Floats, truth: Integers) -> "Calibration":
        """The most likely calibration, given answers on examples that were left out of training."""
        from scipy.optimize import minimize

        every = len(truth) // 8000 + 1
        some, rows = probabilities[::every], (np.arange(len(truth[::every])), truth[::every])

        def surprise(logs: Floats) -> float:
            return float(-np.log(Calibration(*np.exp(logs))(some)[rows]).mean())

        # Being right every time on little data is no ground for certainty.
        least_floor = min(20 / (len(truth) + 20), 0.5)
        bounds = np.log([(0.05, 3), (least_floor, 0.9)])
        best = minimize(surprise, bounds.mean(axis=1), bounds=bounds, options={"ftol": 1e-5})
        return Calibration(*np.exp(best.x).tolist())
