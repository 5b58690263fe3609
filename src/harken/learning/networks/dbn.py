"""A deep belief network."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from harken.data.arrays import Floats, Mask
from harken.learning.networks.classifier import NetworkClassifier
from harken.learning.networks.loop import Outcome
from harken.learning.networks.rbm import RBM


class DeepBeliefNetwork(NetworkClassifier):
    """Stacked RBMs, pre-trained layer by layer, then fine-tuned under a softmax.

    Takes rows of features from 0 to 1. `machines_` are the RBMs as they were before fine-tuning,
    in which a `dropout` share of each row's features is replaced by another row's.
    """

    _ndim = 2

    def __init__(
        self,
        *,
        units: int = 192,
        layers: int = 2,
        pretraining_epochs: int = 5,
        pretraining_rate: float = 1e-3,
        dropout: float = 0.1,
        epochs: int = 50,
        batch_size: int = 128,
        learning_rate: float = 3e-3,
        patience: int = 20,
        random_state: int | None = 0,
    ) -> None:
        self.units = units
        self.layers = layers
        self.pretraining_epochs = pretraining_epochs
        self.pretraining_rate = pretraining_rate
        self.dropout = dropout
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.patience = patience
        self.random_state = random_state

    def _network(self, shape: Sequence[int], classes: int) -> nn.Module:
        network = nn.Sequential()
        for layer in range(self.layers):
            network.append(nn.Linear(self.units if layer else shape[0], self.units))
            network.append(nn.Sigmoid())
        return network.append(nn.Linear(self.units, classes))

    def _objective(self, network: nn.Module, inputs: Tensor, targets: Tensor) -> Outcome:
        if network.training:
            # Zero is an extreme of a min-max scaled feature, not a neutral value.
            inputs = torch.where(torch.rand_like(inputs) < self.dropout, inputs.roll(1, 0), inputs)
        return super()._objective(network, inputs, targets)

    def _prepare(self, network: nn.Module, inputs: Floats, held_out: Mask) -> None:
        self.machines_ = []
        for layer in list(network.children())[:-1:2]:
            machine = RBM(
                units=self.units,
                epochs=self.pretraining_epochs,
                batch_size=self.batch_size,
                learning_rate=self.pretraining_rate,
                random_state=self.random_state,
            )
            inputs = machine.fit(inputs, held_out=held_out).transform(inputs)
            weights = {"weight": machine.weights_, "bias": machine.hidden_bias_}
            layer.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})
            self.machines_.append(machine)
