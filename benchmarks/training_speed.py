"""The published methods' networks in Harken's loop and in a plain PyTorch one.

python benchmarks/training_speed.py

Both train the same network on the same rows, with the same batch size, AdamW and a held-out pass
each epoch. The rows are random, in the shapes that the methods give them.
"""

import copy
import time
from types import SimpleNamespace

import numpy as np
import torch
from printing import header, row
from torch.utils.data import DataLoader, TensorDataset

from harken.learning.networks.loop import classification, train_network
from harken.learning.networks.resnet import ResNet
from harken.methods.published import published_classifier

CLASSES, EPOCHS = 12, 3
#: The method, its part, and the shape of its training data.
PARTS = (
    ("boa-evchar", "lstm", (6000, 128, 6)),
    ("boa-evchar", "dbn", (6000, 200)),
    ("gru-ecnn", "extractor", (3000, 128, 6)),
    ("aoa-lstmae", "resnet", (224, 96, 96, 3)),
    ("aoa-lstmae", "lstm", (3000, 7, 512)),
    ("rgbd-adl", "lstm", (3000, 10, 60)),
    ("ioht-hld", "rnn", (6000, 8, 64)),
)


def plain_loop(network, inputs, targets, held_out, schedule, objective):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    training, check = (
        DataLoader(
            TensorDataset(torch.tensor(inputs[rows]), torch.tensor(targets[rows])),
            schedule.batch_size,
            shuffle=True,
            drop_last=rows is not held_out,
        )
        for rows in (~held_out, held_out)
    )
    optimizer = torch.optim.AdamW(network.to(device).parameters(), schedule.learning_rate)
    for _ in range(schedule.epochs):
        network.train()
        for x, y in training:
            loss = objective(network, x.to(device), y.to(device)).loss
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        network.eval()
        with torch.no_grad():
            sum(objective(network, x.to(device), y.to(device)).loss.item() for x, y in check)


def race(method, part, shape):
    estimator, rng = getattr(published_classifier(method), part), np.random.default_rng(0)
    inputs, targets = rng.random(shape, np.float32), rng.integers(CLASSES, size=shape[0])
    if part == "resnet":
        network, objective = ResNet(CLASSES).to(memory_format=torch.channels_last), classification
        inputs = 255 * inputs
    else:
        network, objective = estimator._network(shape[1:], CLASSES), estimator._objective
    epochs = 1 if part == "resnet" else EPOCHS
    schedule = SimpleNamespace(**{**estimator.get_params(), "epochs": epochs})
    given = inputs, targets, np.arange(len(inputs)) % 7 == 0, schedule, objective
    best_s = {train_network: np.inf, plain_loop: np.inf}
    for loop in [*best_s] * 3:
        fresh, start_s = copy.deepcopy(network), time.perf_counter()
        loop(fresh, *given)
        fresh.cpu()
        best_s[loop] = min(best_s[loop], (time.perf_counter() - start_s) / epochs)
    own_s, plain_s = best_s.values()
    row(method, part, f"{own_s:.3f}", f"{plain_s:.3f}", f"{plain_s / own_s:.1f}")


if __name__ == "__main__":
    header("An epoch", ["Method", "Network", "Harken, s", "Plain loop, s", "Times as fast"])
    for each in PARTS:
        race(*each)
