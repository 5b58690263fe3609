"""An LSTM autoencoder, and an LSTM classifier on its encoder."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from torch import Tensor, nn

from harken.data.arrays import Floats, Mask
from harken.learning.networks.classifier import NetworkClassifier, Standardise
from harken.learning.networks.loop import Outcome, train_network
from harken.learning.networks.lstm import Recurrent


class Encoder(nn.Module):
    """From shape (windows, time, channels) to (windows, time, units)."""

    def __init__(self, channels: int, units: int, dropout: float) -> None:
        super().__init__()
        self.standardise = Standardise(channels)
        self.cells, self.dropout = nn.LSTM(channels, units, batch_first=True), nn.Dropout(dropout)

    def forward(self, windows: Tensor) -> Tensor:
        codes: Tensor = self.dropout(self.cells(self.standardise(windows))[0])
        return codes


class LSTMAutoencoder(nn.Module):
    """Rebuilds a standardised window from the encoder's last output alone."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        units, self.encoder = encoder.cells.hidden_size, encoder
        self.decoder = nn.LSTM(units, units, batch_first=True)
        self.output = nn.Sequential(
            nn.Dropout(encoder.dropout.p), nn.Linear(units, encoder.cells.input_size)
        )

    def forward(self, windows: Tensor) -> Tensor:
        code = self.encoder(windows)[:, -1:].expand(-1, windows.shape[1], -1)
        rebuilt: Tensor = self.output(self.decoder(code)[0])
        return rebuilt


def _reconstruction(network: Any, windows: Tensor, _: Tensor) -> Outcome:
    return Outcome(nn.functional.mse_loss(network(windows), network.encoder.standardise(windows)))


class LSTMAutoencoderClassifier(NetworkClassifier):
    """The autoencoder is trained first, without labels; then its encoder feeds an LSTM.

    Unless it is `frozen`, the encoder goes on learning with that LSTM.
    """

    _ndim = 3

    def __init__(
        self,
        *,
        code_units: int = 96,
        units: int = 48,
        dropout: float = 0.1,
        frozen: int = 0,
        autoencoder_epochs: int = 8,
        epochs: int = 24,
        batch_size: int = 64,
        learning_rate: float = 0.003,
        patience: int = 12,
        random_state: int | None = 0,
    ) -> None:
        self.code_units = code_units
        self.units = units
        self.dropout = dropout
        self.frozen = frozen
        self.autoencoder_epochs = autoencoder_epochs
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.patience = patience
        self.random_state = random_state

    def _network(self, shape: Sequence[int], classes: int) -> nn.Module:
        return nn.Sequential(
            Encoder(shape[1], self.code_units, self.dropout),
            Recurrent(nn.LSTM, self.code_units, self.units, 1),
            nn.Dropout(self.dropout),
            nn.Linear(self.units, classes),
        )

    def _prepare(self, network: nn.Module, inputs: Floats, held_out: Mask) -> None:
        super()._prepare(network, inputs, held_out)
        encoder = next(layer for layer in network.modules() if isinstance(layer, Encoder))
        schedule = SimpleNamespace(**{**self.get_params(), "epochs": self.autoencoder_epochs})
        no_labels = np.zeros(len(inputs), np.int64)
        self.autoencoder_curve_ = train_network(
            LSTMAutoencoder(encoder), inputs, no_labels, held_out, schedule, _reconstruction
        )
        encoder.requires_grad_(not self.frozen).zero_grad()
