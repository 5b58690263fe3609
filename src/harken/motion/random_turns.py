"""Batches of windows as a device that sits a little differently would have recorded them."""

import torch
from sklearn.base import BaseEstimator
from torch import Tensor


class RandomTurns(BaseEstimator):  # type: ignore[misc]
    """Turns each window, and makes its movement stronger or weaker. Both sizes are spreads.

    Channels are x, y and z of each sensor; any that are left over stay as they are.
    """

    def __init__(self, *, turn_rad: float = 0.2, strength: float = 0.1) -> None:
        self.turn_rad = turn_rad
        self.strength = strength

    def __call__(self, windows: Tensor) -> Tensor:
        count, steps, channels = windows.shape
        axes, rest = windows.split([channels - channels % 3, channels % 3], dim=2)
        draws = torch.randn(count, 1, 4, device=windows.device)
        identity = torch.eye(3, device=windows.device)[None]
        turns = torch.matrix_exp(torch.linalg.cross(identity, draws[..., :3] * self.turn_rad))
        turned = (axes.reshape(count, -1, 3) @ turns).reshape(count, steps, -1)
        mean = turned.mean(dim=1, keepdim=True)
        strength = torch.exp(draws[..., 3:] * self.strength)
        return torch.cat([mean + (turned - mean) * strength, rest], dim=2)
