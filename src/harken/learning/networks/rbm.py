"""A Bernoulli restricted Boltzmann machine, trained by contrastive divergence."""

from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data
from torch import Tensor, nn

from harken.data.arrays import Floats, Mask
from harken.learning.networks.loop import Outcome, seeded, train_network
from harken.scoring.inner_folds import held_out_rows


class Machine(nn.Module):
    def __init__(self, visible: int, hidden: int) -> None:
        super().__init__()
        self.up = nn.Linear(visible, hidden)
        self.visible_bias = nn.Parameter(torch.zeros(visible))

    def free_energy(self, visible: Tensor) -> Tensor:
        return -visible @ self.visible_bias - nn.functional.softplus(self.up(visible)).sum(dim=1)

    def forward(self, visible: Tensor) -> Tensor:
        """One Gibbs step: draw the hidden units, and give the visible units' probabilities."""
        chances = torch.sigmoid(self.up(visible))
        hidden = (torch.rand_like(chances) < chances).to(chances) if self.training else chances
        return torch.sigmoid(hidden @ self.up.weight + self.visible_bias)


def contrastive_divergence(machine: nn.Module, visible: Tensor, _: Tensor) -> Outcome:
    """A loss with the gradient of CD-1, and the reconstruction error as its value."""
    assert isinstance(machine, Machine)
    with torch.no_grad():
        imagined = machine(visible)
    gap = (machine.free_energy(visible) - machine.free_energy(imagined)).mean()
    return Outcome(gap - gap.detach() + nn.functional.mse_loss(imagined, visible))


class RBM(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns values from 0 to 1 into the probabilities of `units` hidden units.

    Once fitted it has `weights_` of shape (units, features), `hidden_bias_` and `visible_bias_`.
    """

    def __init__(
        self,
        *,
        units: int = 128,
        epochs: int = 20,
        batch_size: int = 64,
        learning_rate: float = 5e-3,
        patience: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.units = units
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.patience = patience
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None, held_out: Mask | None = None) -> Self:
        """The rows in `held_out` decide when to stop; by default the last seventh."""
        inputs = validate_data(self, X, dtype=np.float32, ensure_min_samples=2)
        no_labels = np.zeros(len(inputs), np.int64)
        held_out = held_out_rows(no_labels) if held_out is None else held_out
        with seeded(self.random_state):
            machine = Machine(inputs.shape[1], self.units)
            # Otherwise the first hidden units would only learn how often each input is on.
            machine.visible_bias.data = torch.logit(torch.tensor(inputs[~held_out].mean(0)), 0.01)
            self.curve_ = train_network(
                machine, inputs, no_labels, held_out, self, contrastive_divergence
            )
        self.weights_, self.hidden_bias_, self.visible_bias_ = (
            each.detach().numpy()
            for each in (machine.up.weight, machine.up.bias, machine.visible_bias)
        )
        return self

    def transform(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        inputs = validate_data(self, X, dtype=(np.float64, np.float32), reset=False)
        return np.asarray(expit(inputs @ self.weights_.T + self.hidden_bias_))
