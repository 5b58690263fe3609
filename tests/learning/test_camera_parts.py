import numpy as np
import pytest
import torch
from torch import nn

from harken import HarkenError
from harken.learning.dependence import IndependentFeatures
from harken.learning.linear import rising_logistic
from harken.learning.networks import resnet
from harken.learning.networks.lstm_autoencoder import LSTMAutoencoderClassifier
from harken.learning.networks.resnet import ResNet, ResNetClassifier

RNG = np.random.default_rng(0)


def test_linear_combinations_and_constants_are_dropped():
    free = RNG.normal(size=(200, 5)) * (1, 10, 0.01, 1, 1)
    rows = np.column_stack(
        [free, free @ RNG.normal(size=(5, 7)) + 3, np.full(200, 0.1), free[:, 0] ** 2]
    )
    selection = IndependentFeatures().fit(rows)
    assert selection.get_support().sum() == 6
    assert selection.get_support()[-2:].tolist() == [False, True]


def test_a_rising_logistic_never_learns_a_falling_feature_and_weighs_both_classes_alike():
    positive = np.arange(2000) < 200
    features = RNG.normal(size=(2000, 2)) + positive[:, None] * (2, -2)
    line = rising_logistic(features, positive, np.ones(2000), 0.1)
    assert line.weights[:, 0] == pytest.approx((2, 0), abs=0.3)
    assert line(np.array([[1.0, 0]])) == pytest.approx(0, abs=0.25)


def test_p_resnet_has_the_papers_layers_and_starts_from_imagenet():
    try:
        network, weights = ResNet(2).eval(), resnet.imagenet_weights()
    except HarkenError as error:
        pytest.skip(str(error))
    kernels = [layer.kernel_size[0] for layer in network.modules() if isinstance(layer, nn.Conv2d)]
    assert (kernels.count(7), kernels.count(3)) == (1, 24)
    assert sum(isinstance(layer, nn.AvgPool2d) for layer in network.modules()) == 3
    missing, unused = network.load_state_dict(weights, strict=False)
    assert set(unused) == {"fc.weight", "fc.bias"}
    assert {name[:8] for name in missing if "dense" not in name} == {f"layer{n}.2" for n in "1234"}
    maps = torch.rand(1, 128, 7, 7)
    assert torch.equal(network.layer2[2](maps), maps)


def test_a_resnet_learns_from_scratch_with_no_download(monkeypatch, tmp_path):
    monkeypatch.setenv(resnet.WEIGHTS_VARIABLE, str(tmp_path / "absent"))
    labels = np.arange(48) % 2
    pictures = RNG.integers(100, size=(48, 32, 32, 3), dtype=np.uint8)
    pictures[labels == 1, ..., 0] += 120
    with pytest.raises(HarkenError, match="resnet__imagenet=0"):
        ResNetClassifier().fit(pictures, labels)
    fitted = ResNetClassifier(imagenet=0, epochs=2, plain=True).fit(pictures, labels)
    assert fitted.score(pictures, labels) > 0.9
    assert fitted.transform(pictures[:3]).shape == (3, 512)


def test_the_autoencoder_learns_first_and_its_frozen_encoder_tells_the_order():
    labels = np.arange(300) % 2
    ramp = np.linspace(-1, 1, 6) * (2 * labels[:, None] - 1)
    windows = ramp[..., None] * RNG.normal(size=12) + RNG.normal(0, 0.2, (300, 6, 12))
    fitted = LSTMAutoencoderClassifier(
        code_units=16, units=8, frozen=1, epochs=5, learning_rate=0.02
    )
    fitted.fit(windows, labels)
    assert fitted.autoencoder_curve_.held_out_loss[-1] < 0.5
    assert not any(weight.requires_grad for weight in fitted.network_[0].parameters())
    assert fitted.score(windows, labels) == 1
