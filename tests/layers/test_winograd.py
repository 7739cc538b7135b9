import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from support import build

from mmhybrid.data.batches import Targets
from mmhybrid.layers import winograd


def relative_error(value, reference):
    return ((value - reference).norm() / reference.norm()).item()


@given(st.integers(1, 14), st.integers(1, 14), st.integers(1, 5), st.integers(1, 5))
def test_values_and_gradients_are_those_of_a_convolution(height, width, inputs, outputs):
    torch.manual_seed(0)
    x = torch.randn(2, inputs, height, width, requires_grad=True)
    weight = torch.randn(outputs, inputs, 3, 3, requires_grad=True)
    gradient = torch.randn(2, outputs, height, width)
    both = winograd._Winograd.apply(x, winograd._kernels(weight)), F.conv2d(x, weight, padding=1)
    ours, plain = ((y, *torch.autograd.grad(y, (x, weight), gradient)) for y in both)
    for value, reference in zip(ours, plain):
        torch.testing.assert_close(value, reference, atol=5e-4, rtol=1e-4)


@pytest.mark.parametrize('autocast', [False, True])
def test_a_folded_bias_is_added_and_autocast_costs_no_accuracy(autocast):
    conv = winograd.WinogradConv2d(64, 8, 3, padding=1)
    x = torch.randn(4, 64, 17, 17).to(memory_format=torch.channels_last)
    with torch.autocast('cpu', enabled=autocast):
        y = conv(x)
    assert 0 < relative_error(y, F.conv2d(x, conv.weight, conv.bias, padding=1)) < 2e-5


def test_the_detectors_loss_and_gradients_do_not_change(monkeypatch):
    torch.manual_seed(0)
    model, images = build().train(), torch.rand(2, 3, 96, 128)
    targets = Targets.pad([torch.tensor([[10.0, 20, 70, 80]])] * 2, [torch.tensor([3])] * 2)
    results = []
    for pixels in (0, 10**9):
        monkeypatch.setattr(winograd, 'MIN_PIXELS', pixels)
        loss = sum(model.loss(images, targets).values())
        gradients = torch.autograd.grad(loss, list(model.parameters()))
        results.append((loss, torch.cat([gradient.flatten() for gradient in gradients])))
    losses, gradients = zip(*results)
    assert relative_error(*losses) < 1e-5
    assert 0 < relative_error(*gradients) < 0.02  # Rounding tips a few leaky ReLUs over.
