"""A network as a scikit-learn classifier."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import softmax
from torch import Tensor, nn

from harken.data.arrays import Floats, Mask
from harken.learning.classifier import Classifier
from harken.learning.networks.loop import Outcome, classification, outputs_of, seeded, train_network
from harken.learning.stored import Arrays, under, with_prefix
from harken.scoring.inner_folds import held_out_rows


class Standardise(nn.Module):
    """Gives each channel, on the last axis, the mean 0 and spread 1 of the training data."""

    mean: Tensor
    spread: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("spread", torch.ones(channels))

    def fit(self, inputs: Floats) -> None:
        rows = torch.as_tensor(inputs[:: len(inputs) // 2000 + 1]).flatten(end_dim=-2)
        spread, self.mean = torch.std_mean(rows, dim=0, correction=0)
        self.spread = torch.where(spread > 1e-6, spread, 1)

    def forward(self, inputs: Tensor) -> Tensor:
        return (inputs - self.mean) / self.spread


class NetworkClassifier(Classifier):
    """Trains a network that gives a score for each class. `curve_` tells how that went."""

    #: Of the inputs: 2 for rows of features, 3 for shape (windows, time, channels).
    _ndim: ClassVar[int]
    epochs: int
    batch_size: int
    learning_rate: float
    patience: int
    random_state: int | None

    @abstractmethod
    def _network(self, shape: Sequence[int], classes: int) -> nn.Module: ...

    def _prepare(self, network: nn.Module, inputs: Floats, held_out: Mask) -> None:
        """Learn what can be learned without labels."""
        for layer in network.modules():
            if isinstance(layer, Standardise):
                layer.fit(inputs[~held_out])

    def _objective(self, network: nn.Module, inputs: Tensor, targets: Tensor) -> Outcome:
        return classification(network, inputs, targets)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` says who is in each row; some of these people decide when to stop."""
        inputs, codes = self._training_set(X, y, self._ndim)
        held_out = held_out_rows(codes, groups)
        with seeded(self.random_state):
            network = self._network(inputs.shape[1:], len(self.classes_))
            self._prepare(network, inputs, held_out)
            self.curve_ = train_network(network, inputs, codes, held_out, self, self._objective)
        self.shape_, self.network_ = inputs.shape[1:], network.double()
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        inputs = self._shaped(X)
        return np.asarray(softmax(outputs_of(self.network_, inputs), axis=1))

    def _shaped(self, X: ArrayLike) -> Floats:
        inputs = self._inputs(X, self._ndim)
        if inputs.shape[1:] != self.shape_:
            raise ValueError(f"Expected examples of shape {self.shape_}, not {inputs.shape[1:]}.")
        return inputs

    def to_arrays(self, prefix: str) -> Arrays:
        weights = self.network_.state_dict()
        return with_prefix({name: each.float().numpy() for name, each in weights.items()}, prefix)

    def restore(self, arrays: Arrays, prefix: str, shape: Sequence[int], classes: int) -> Self:
        """Take the place of `fit`, for examples of this shape and the classes 0, 1 and so on."""
        # Without storage, settings from a damaged file cannot take up memory.
        with torch.device("meta"):
            network = self._network(shape, classes)
        weights = {name: torch.tensor(each) for name, each in under(arrays, prefix).items()}
        network.load_state_dict(weights, assign=True)
        self.shape_, self.network_ = tuple(shape), network.double().eval()
        self.classes_, self.n_features_in_ = np.arange(classes), shape[0]
        return self
