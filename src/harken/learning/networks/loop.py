"""The training loop of every network."""

import copy
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol

import numpy as np
import torch
from sklearn.utils import check_random_state
from torch import Tensor, nn

from harken.data.arrays import Floats, Integers, Mask
from harken.data.errors import DivergedError
from harken.data.progress import progress
from harken.learning.curves import LearningCurve

_ROWS_AT_ONCE = 512
#: A small data set is gone through several times an epoch, or it would stop before it had begun.
_FEWEST_STEPS_AN_EPOCH = 12
_WARM_UP_SHARE = 0.1
#: PyTorch has one random generator for all threads.
_GENERATOR_LOCK = threading.RLock()


class Schedule(Protocol):
    epochs: int
    batch_size: int
    learning_rate: float
    #: Training stops after this many epochs without a lower held-out loss.
    patience: int


class Outcome(NamedTuple):
    """Means over a batch."""

    loss: Tensor
    accuracy: Tensor | None = None


Objective = Callable[[nn.Module, Tensor, Tensor], Outcome]


def classification(network: nn.Module, inputs: Tensor, targets: Tensor) -> Outcome:
    scores = network(inputs)
    # Without smoothing, a few sure mistakes raise the held-out loss while accuracy still gains.
    loss = nn.functional.cross_entropy(scores, targets, label_smoothing=0.05)
    return Outcome(loss, (scores.argmax(dim=1) == targets).float().mean())


@contextmanager
def seeded(random_state: int | None) -> Iterator[None]:
    """Seed PyTorch for this block, and leave the caller's random numbers as they were."""
    with _GENERATOR_LOCK, torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(check_random_state(random_state).randint(2**31))
        yield


def train_network(
    network: nn.Module,
    inputs: Floats,
    targets: Integers | Floats,
    held_out: Mask,
    schedule: Schedule,
    objective: Objective,
) -> LearningCurve:
    """Train with AdamW, on CUDA if there is one, and keep the epoch that does best on `held_out`.

    The learning rate warms up, and then falls along a cosine. The network ends on the CPU.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device)
    x, y = (torch.as_tensor(each[~held_out], device=device) for each in (inputs, targets))
    check = [torch.as_tensor(each[held_out], device=device) for each in (inputs, targets)]
    batch_size = max(min(schedule.batch_size, len(x)), 2)
    steps = max(len(x) // batch_size, _FEWEST_STEPS_AN_EPOCH)
    optimizer = torch.optim.AdamW(network.parameters(), schedule.learning_rate, fused=True)
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: _rate_share((step + 1) / (steps * schedule.epochs + 1))
    )
    curve, best = LearningCurve(), network.state_dict()
    for epoch in progress(range(1, schedule.epochs + 1), "Epochs", schedule.epochs):
        network.train()
        outcomes = []
        for rows in _batches(len(x), batch_size, steps).to(device):
            outcome = objective(network, x[rows], y[rows])
            optimizer.zero_grad()
            outcome.loss.backward()
            optimizer.step()
            rates.step()
            outcomes.append(outcome._replace(loss=outcome.loss.detach()))
        _record(outcomes, [1] * steps, curve.training_loss, curve.training_accuracy)

        network.eval()
        parts = list(zip(*(each.split(_ROWS_AT_ONCE) for each in check), strict=True))
        with torch.no_grad():
            outcomes = [objective(network, *part) for part in parts]
        sizes = [len(part[0]) for part in parts]
        _record(outcomes, sizes, curve.held_out_loss, curve.held_out_accuracy)
        if curve.best_epoch == epoch:
            best = copy.deepcopy(network.state_dict())
        elif epoch - curve.best_epoch >= schedule.patience:
            break
    network.load_state_dict(best)
    network.cpu()
    return curve


def _rate_share(done: float) -> float:
    return min(done / _WARM_UP_SHARE, 1) * (1 + math.cos(math.pi * done)) / 2


def _batches(count: int, batch_size: int, steps: int) -> Tensor:
    passes = [torch.randperm(count) for _ in range(-(-steps * batch_size // count))]
    return torch.cat(passes)[: steps * batch_size].view(steps, batch_size)


def _record(
    outcomes: list[Outcome], sizes: list[int], losses: list[float], accuracies: list[float]
) -> None:
    for values, kept in zip(zip(*outcomes, strict=True), (losses, accuracies), strict=True):
        if values[0] is not None:
            kept.append(float(np.average(torch.stack(values).cpu().numpy(), weights=sizes)))
    if not math.isfinite(losses[-1]):
        raise DivergedError("Training diverged: the loss is not finite. Lower the learning rate.")


def outputs_of(network: Callable[[Tensor], Tensor], inputs: Floats) -> Floats:
    """Run a float64 network on the CPU, where a row's result is the same in any batch to 1e-12."""
    with torch.inference_mode():
        parts = [
            network(torch.tensor(inputs[first : first + _ROWS_AT_ONCE], dtype=torch.float64))
            for first in range(0, len(inputs), _ROWS_AT_ONCE)
        ]
    return torch.cat(parts).numpy()
