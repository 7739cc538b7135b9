import pytest
import torch
from torch import nn
from torchvision import models

from mmhybrid.core.errors import InputError
from mmhybrid.layers.b2se import B2SE
from mmhybrid.layers.bsconv import BSConvU
from mmhybrid.layers.embedding import embed, fit_small_input
from mmhybrid.registry import MODELS


def kinds(host):
    return [type(layer).__name__ for layer in host]


def stem():
    return nn.Conv2d(3, 8, 3)


@pytest.mark.parametrize(('block', 'after'), [(B2SE, 'Identity'), (BSConvU, 'BatchNorm2d')])
def test_the_first_convolution_stays_and_the_norm_goes_if_the_block_says(block, after):
    host = nn.Sequential(stem(), nn.Conv2d(8, 6, 3, 2, 1), nn.BatchNorm2d(6), nn.ReLU())
    before = host(torch.zeros(2, 3, 16, 16)).shape
    assert embed(host, block) == [host[1]]
    assert kinds(host) == ['Conv2d', block.__name__, after, 'ReLU']
    assert host(torch.zeros(2, 3, 16, 16)).shape == before


def test_a_depthwise_convolution_goes_with_its_pointwise():
    pair = [nn.Conv2d(8, 8, 3, groups=8), nn.BatchNorm2d(8), nn.ReLU(True), nn.Conv2d(8, 5, 1)]
    host = nn.Sequential(stem(), *pair, nn.BatchNorm2d(5), nn.ReLU())
    embed(host, B2SE)
    assert kinds(host) == ['Conv2d', 'B2SE', *['Identity'] * 4, 'ReLU']
    assert host(torch.zeros(2, 3, 8, 8)).shape[1] == 5


def test_a_norm_after_a_sum_is_not_the_convolutions_own():
    host = MODELS.build(dict(type='mmhybrid.CIFARResNet', depth=14, preactivation=True))
    embed(host, B2SE)
    first, second = host.stages[0]
    assert isinstance(first.branch[0].bn, nn.Identity)
    assert isinstance(second.activate[0], nn.BatchNorm2d)


@pytest.mark.parametrize('options', [dict(dilation=2), dict(groups=2), dict(groups=8)])
def test_a_host_with_nothing_to_replace_is_refused(options):
    with pytest.raises(InputError, match='no 3x3 convolution'):
        embed(nn.Sequential(stem(), nn.Conv2d(8, 8, 3, **options)), B2SE)


def test_the_1x1_of_a_gate_is_not_a_depthwise_convolutions_pointwise():
    gate = [nn.AdaptiveAvgPool2d(1), nn.Conv2d(8, 2, 1)]
    with pytest.raises(InputError, match='no 3x3 convolution'):
        embed(nn.Sequential(stem(), nn.Conv2d(8, 8, 3, groups=8), *gate), B2SE)


def test_it_works_on_a_host_from_another_library():
    host = models.shufflenet_v2_x0_5()
    assert len(embed(host, B2SE)) == 16 + 3  # Each unit, and the three strided shortcuts.
    assert host(torch.zeros(2, 3, 32, 32)).shape == (2, 1000)
    assert host.conv1[1].num_batches_tracked == 1  # The probe left no trace.


def test_the_small_input_form_of_resnet_is_mmpretrains_cifar_resnet():
    options = dict(depth=18, base_channels=8, stem_channels=8)
    ours = MODELS.build(dict(type='mmpretrain.ResNet', **options))
    fit_small_input(ours)
    theirs = MODELS.build(dict(type='mmpretrain.ResNet_CIFAR', **options))
    ours.load_state_dict(theirs.state_dict())
    x = torch.randn(2, 3, 16, 16)
    assert torch.equal(ours(x)[0], theirs(x)[0])


def test_a_hosts_initialisation_and_fixed_norms_spare_the_blocks():
    host = dict(type='mmdet.ResNet', depth=18, base_channels=8)
    backbone = MODELS.build(
        dict(type='mmhybrid.Embedded', host=host, block=dict(type='mmhybrid.B2SE'))
    )
    before = {name: tensor.clone() for name, tensor in backbone.state_dict().items()}
    backbone.init_weights()
    changed = {k for k, tensor in backbone.state_dict().items() if not tensor.equal(before[k])}
    assert 'host.conv1.weight' in changed
    assert all('.conv' not in name for name in changed if 'layer' in name)
    assert all(layer.training for layer in backbone.train().modules())
