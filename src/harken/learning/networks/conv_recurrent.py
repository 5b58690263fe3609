"""Spatial features from six convolutions, beside temporal ones from a GRU."""

from collections.abc import Callable, Sequence
from typing import Literal

import torch
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin
from torch import Tensor, nn

from harken.data.arrays import Floats
from harken.learning.networks.classifier import NetworkClassifier, Standardise
from harken.learning.networks.loop import Outcome, outputs_of
from harken.learning.networks.lstm import Recurrent

#: Each layer's kernel, pooling, filters as a multiple of the first's, and batch normalisation.
_LAYERS = (
    (3, 2, 1, False),
    (3, 2, 2, False),
    (2, 1, 2, False),
    (2, 1, 4, True),
    (2, 1, 4, True),
    (1, 1, 4, False),
)
#: Time is halved for as long as this many steps remain.
_FEWEST_STEPS = 4
_CELLS: dict[str, type[nn.GRU | nn.LSTM]] = {"gru": nn.GRU, "lstm": nn.LSTM}


class Spatial(nn.Module):
    """Square kernels over a picture of time by channel. Only time is strided and pooled."""

    def __init__(self, steps: int, channels: int, filters: int, outputs: int) -> None:
        super().__init__()
        self.layers, depth = nn.Sequential(), 1
        for kernel, pooling, multiple, normalised in _LAYERS:
            stride = 2 if steps >= 2 * _FEWEST_STEPS else 1
            size, padding = (min(kernel, steps), min(kernel, channels)), (kernel - 1) // 2
            self.layers.append(nn.Conv2d(depth, filters * multiple, size, (stride, 1), padding))
            depth = filters * multiple
            steps = (steps + 2 * padding - size[0]) // stride + 1
            channels += 2 * padding - size[1] + 1
            if normalised:
                self.layers.append(nn.BatchNorm2d(depth))
            if pooling > 1 and steps >= pooling * _FEWEST_STEPS:
                self.layers.append(nn.MaxPool2d((pooling, 1)))
                steps //= pooling
            self.layers.append(nn.ReLU())
        self.dense = nn.Linear(depth * steps * channels, outputs)
        # About twice as fast on a CPU.
        self.layers.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, windows: Tensor) -> Tensor:
        return torch.relu(self.dense(self.layers(windows[:, None]).flatten(1)))


class SideBySide(nn.ModuleList):
    def forward(self, windows: Tensor) -> Tensor:
        return torch.cat([branch(windows) for branch in self], dim=1)


class ConvRecurrentNetwork(TransformerMixin, NetworkClassifier):  # type: ignore[misc]
    """A CNN and a recurrent layer, trained together under a softmax head.

    Takes shape (windows, time, channels). `transform` gives the frozen features, `units` from
    each branch; `predict` uses the head. With `recurrent=None` there is only the CNN.
    `augmentation` may change each training batch.
    """

    _ndim = 3

    def __init__(
        self,
        *,
        filters: int = 16,
        units: int = 96,
        recurrent: Literal["gru", "lstm"] | None = "gru",
        samples_per_step: int = 8,
        dropout: float = 0.3,
        augmentation: Callable[[Tensor], Tensor] | None = None,
        epochs: int = 30,
        batch_size: int = 40,
        learning_rate: float = 4e-3,
        patience: int = 12,
        random_state: int | None = 0,
    ) -> None:
        self.filters = filters
        self.units = units
        self.recurrent = recurrent
        self.samples_per_step = samples_per_step
        self.dropout = dropout
        self.augmentation = augmentation
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.patience = patience
        self.random_state = random_state

    def _network(self, shape: Sequence[int], classes: int) -> nn.Module:
        steps, channels = shape
        branches = SideBySide([Spatial(steps, channels, self.filters, self.units)])
        if self.recurrent:
            kind = _CELLS[self.recurrent]
            branches.append(Recurrent(kind, channels, self.units, self.samples_per_step))
        head = nn.Linear(self.units * len(branches), classes)
        return nn.Sequential(Standardise(channels), branches, nn.Dropout(self.dropout), head)

    def _objective(self, network: nn.Module, inputs: Tensor, targets: Tensor) -> Outcome:
        if self.augmentation and network.training:
            inputs = self.augmentation(inputs)
        return super()._objective(network, inputs, targets)

    def transform(self, X: ArrayLike) -> Floats:
        inputs = self._shaped(X)
        return outputs_of(nn.Sequential(*list(self.network_.children())[:-1]), inputs)
