"""P-ResNet (Xu et al., 2022) and the plain ResNet-18, as classifiers of pictures."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from torch import Tensor, nn

from harken.data.arrays import Floats
from harken.data.errors import HarkenError
from harken.learning.classifier import Classifier
from harken.learning.networks.loop import Outcome, classification, seeded, train_network
from harken.learning.stored import Arrays, under, with_prefix
from harken.scoring.inner_folds import held_out_rows

WEIGHTS_VARIABLE = "HARKEN_RESNET_WEIGHTS"
FEATURES = 512
_REPOSITORY, _FILE = "timm/resnet18.a1_in1k", "model.safetensors"
_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_PICTURES_AT_ONCE = 8


class _Block(nn.Module):
    """Its parts have the names that ImageNet weights give them."""

    def __init__(self, inputs: int, outputs: int, *, pooled: bool) -> None:
        super().__init__()
        stride = 1 if inputs == outputs else 2
        self.conv1, self.bn1 = (
            nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
            nn.BatchNorm2d(outputs),
        )
        self.conv2, self.bn2 = (
            nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False),
            nn.BatchNorm2d(outputs),
        )
        # So that a block without weights of its own starts as the identity.
        nn.init.zeros_(self.bn2.weight)
        self.pool: nn.Module = nn.Identity()
        self.downsample: nn.Module = nn.Identity()
        if stride > 1:
            self.pool = nn.AvgPool2d(2, ceil_mode=True) if pooled else self.pool
            shortcut = nn.Conv2d(inputs, outputs, 1, 1 if pooled else 2, bias=False)
            self.downsample = nn.Sequential(shortcut, nn.BatchNorm2d(outputs))

    def forward(self, maps: Tensor) -> Tensor:
        residual = self.bn2(self.conv2(self.bn1(self.conv1(maps)).relu_()))
        return torch.relu_(residual + self.downsample(self.pool(maps)))


class ResNet(nn.Module):
    """Takes RGB levels from 0 to 255, of shape (pictures, height, width, 3).

    P-ResNet has three blocks in each of its four stages, which is 24 convolutions of 3 x 3, and
    pools before each shortcut that halves the picture. The plain one has two, and strides.
    """

    def __init__(self, classes: int, *, plain: bool = False) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self._stages = []
        for number, width in enumerate((64, 128, 256, FEATURES), 1):
            inputs = [max(width // 2, 64), *[width] * (1 if plain else 2)]
            self._stages.append(
                nn.Sequential(*(_Block(n, width, pooled=not plain) for n in inputs))
            )
            self.add_module(f"layer{number}", self._stages[-1])
        self.dense = nn.Linear(FEATURES, classes)

    def features(self, pictures: Tensor) -> Tensor:
        mean, spread = (
            pictures.new_tensor(v, dtype=torch.float32) for v in (_IMAGENET_MEAN, _IMAGENET_SPREAD)
        )
        maps = ((pictures / 255 - mean) / spread).permute(0, 3, 1, 2)
        maps = nn.functional.max_pool2d(self.bn1(self.conv1(maps)).relu_(), 3, 2, 1)
        for stage in self._stages:
            maps = stage(maps)
        return maps.mean(dim=(2, 3))

    def forward(self, pictures: Tensor) -> Tensor:
        scores: Tensor = self.dense(self.features(pictures))
        return scores


def imagenet_weights() -> dict[str, Tensor]:
    """ResNet-18's (Apache-2.0), from the file that the user names or from Hugging Face, once."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from safetensors.torch import load_file

    path = os.environ.get(WEIGHTS_VARIABLE) or try_to_load_from_cache(_REPOSITORY, _FILE)
    try:
        return load_file(
            Path(path if isinstance(path, str) else hf_hub_download(_REPOSITORY, _FILE))
        )
    except Exception as error:  # The hub's and its HTTP client's errors have no common base.
        raise HarkenError(
            f"The ImageNet weights could not be loaded ({type(error).__name__}). Get {_FILE} of "
            f"{_REPOSITORY} from Hugging Face and name it in {WEIGHTS_VARIABLE}, or start from "
            "scratch with --set resnet__imagenet=0."
        ) from error


class ResNetClassifier(Classifier):
    """For uint8 pictures of shape (pictures, height, width, 3). `transform` gives 512 features."""

    def __init__(
        self,
        *,
        plain: bool = False,
        imagenet: int = 1,
        epochs: int = 3,
        batch_size: int = 16,
        learning_rate: float = 1e-3,
        patience: int = 3,
        random_state: int | None = 0,
    ) -> None:
        self.plain = plain
        self.imagenet = imagenet
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.patience = patience
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        weights = imagenet_weights() if self.imagenet else {}
        with seeded(self.random_state):
            network = ResNet(len(self.classes_), plain=self.plain)
            if weights and "conv1.weight" in network.load_state_dict(weights, strict=False)[0]:
                raise HarkenError(f"{WEIGHTS_VARIABLE} names no weights of a ResNet-18.")
            network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
            pictures: Any = np.asarray(X, np.uint8)
            held_out = held_out_rows(codes, groups)
            self.curve_ = train_network(network, pictures, codes, held_out, self, _varied)
        self.network_ = network
        # Model files hold half precision, and must answer as the model that was saved.
        return self.restore(self.to_arrays("resnet"), "resnet", self.classes_)

    def transform(self, X: ArrayLike) -> Floats:
        pictures = torch.from_numpy(np.array(X, np.uint8))
        with torch.inference_mode():
            return torch.cat(
                list(map(self.network_.features, pictures.split(_PICTURES_AT_ONCE)))
            ).numpy()

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self.probabilities_of(self.transform(X))

    def probabilities_of(self, features: Floats) -> Floats:
        with torch.inference_mode():
            return np.asarray(softmax(self.network_.dense(torch.tensor(features)).numpy(), axis=1))

    def to_arrays(self, prefix: str) -> Arrays:
        weights = self.network_.state_dict().items()
        return with_prefix(
            {k: (v.half() if v.ndim == 4 else v).numpy() for k, v in weights}, prefix
        )

    def restore(self, arrays: Arrays, prefix: str, classes: NDArray[Any] | None = None) -> Self:
        weights = {name: torch.tensor(each) for name, each in under(arrays, prefix).items()}
        self.classes_ = np.arange(len(weights["dense.bias"])) if classes is None else classes
        with torch.device("meta"):
            network = ResNet(len(self.classes_), plain=self.plain)
        network.load_state_dict(weights, assign=True)
        self.network_ = network.float().to(memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
        return self


def _varied(network: nn.Module, pictures: Tensor, targets: Tensor) -> Outcome:
    """In training, each batch is shifted a little and each picture lit otherwise."""
    if network.training:
        shifts = (torch.rand(2) - 0.5) * 0.1 * pictures.shape[1]
        gains = torch.exp(0.6 * (torch.rand(len(pictures), 1, 1, 1, device=pictures.device) - 0.5))
        pictures = (pictures.roll(shifts.int().tolist(), (1, 2)) * gains).clamp(max=255)
    on_cpu = pictures.device.type == "cpu"
    # Twice as fast on a processor that has bfloat16, and far slower on one that has not.
    with torch.autocast(
        "cpu", enabled=on_cpu and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    ):
        return classification(network, pictures, targets)
