from copy import deepcopy

import pytest
import torch
from torch import nn

from mmhybrid.engine.muon import Muon

OPTIONS = dict(lr=0.01, weight_decay=0.1)


def take_steps(optimizer, parameters, seeds):
    for seed in seeds:
        torch.manual_seed(seed)
        for parameter in parameters:
            parameter.grad = torch.randn(parameter.numel()).view(parameter.shape)
        optimizer.step()


@pytest.mark.skipif(not hasattr(torch.optim, 'Muon'), reason='this torch has no Muon to compare')
@pytest.mark.parametrize('shape', [(32, 8, 3, 3), (64, 40, 1, 1)])
def test_a_wide_kernel_moves_as_its_matrix_does_under_torchs_muon(shape):
    kernel = nn.Parameter(torch.ones(shape).to(memory_format=torch.channels_last))
    matrix = nn.Parameter(torch.ones(shape).flatten(1))
    take_steps(Muon([kernel], **OPTIONS), [kernel], range(3))
    take_steps(
        torch.optim.Muon([matrix], adjust_lr_fn='match_rms_adamw', **OPTIONS), [matrix], range(3)
    )
    assert (kernel.flatten(1) - matrix).norm() < 0.03 * (matrix - 1).norm()  # Torch's is in bf16.


def test_narrow_weights_move_as_under_adamw():
    ours = [nn.Parameter(torch.ones(shape)) for shape in [(64,), (64, 1, 3, 3)]]
    theirs = deepcopy(ours)
    take_steps(Muon(ours, **OPTIONS), ours, range(3))
    take_steps(torch.optim.AdamW(theirs, **OPTIONS), theirs, range(3))
    torch.testing.assert_close(ours, theirs)


def test_a_saved_state_goes_on_as_if_unbroken():
    unbroken = [nn.Parameter(torch.ones(shape)) for shape in [(32, 32), (32, 32), (4,)]]
    take_steps(first := Muon(unbroken, **OPTIONS), unbroken, range(2))
    second = Muon(resumed := deepcopy(unbroken), **OPTIONS)
    second.load_state_dict(deepcopy(first.state_dict()))
    take_steps(first, unbroken, [2])
    take_steps(second, resumed, [2])
    torch.testing.assert_close(resumed, unbroken, atol=0, rtol=0)
