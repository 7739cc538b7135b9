"""Sizes against the papers' and other published figures.

The counts are the metafiles', which ``tests/tools/test_zoo.py`` recomputes.
"""

import pytest
import torch
import yaml
from mmengine import Config
from torch import nn

from mmhybrid.analysis.cost import count_macs, count_parameters
from mmhybrid.core.zoo import CONFIGS, find_config
from mmhybrid.layers.bsconv import BSConvS, BSConvU
from mmhybrid.registry import MODELS

METADATA = {
    model['Name']: model['Metadata']
    for path in CONFIGS.glob('*/metafile.yml')
    for model in yaml.safe_load(path.read_text())['Models']
}
PARAMETERS = {name: entry['Parameters'] / 1e6 for name, entry in METADATA.items()}
MACS = {name: entry['FLOPs'] / 1e6 for name, entry in METADATA.items()}
B2SE = [name for name in METADATA if name.startswith('b2se-') and '_yolo_' not in name]


def test_fusenet():
    assert PARAMETERS['fusenet-s_in1k'] == pytest.approx(5.9, rel=0.03)
    assert PARAMETERS['fusenet-b_in1k'] == pytest.approx(14.8, rel=0.03)
    assert MACS['fusenet-b_in1k'] == pytest.approx(4700, rel=0.1)


@pytest.mark.parametrize(
    ('size', 'low', 'high'),
    [('tiny', 0, 75), ('small', 75, 150), ('base', 150, 250), ('large', 250, 400)],
)
def test_each_cirnet_is_in_its_band(size, low, high):
    assert low < MACS[f'cirnet-{size}_mini-imagenet'] < high


@pytest.mark.parametrize('data', ['cifar10', 'cifar100'])
def test_cirblock_saves_what_the_paper_reports_in_vgg16(data):
    for counts, reported in ((MACS, 0.581), (PARAMETERS, 0.555)):
        saved = 1 - counts[f'vgg16-cir_{data}'] / counts[f'vgg16-irb_{data}']
        assert saved == pytest.approx(reported, abs=0.05)


@pytest.mark.parametrize('name', B2SE)
def test_b2se_shrinks_a_large_host_and_keeps_a_mobile_one_near_its_size(name):
    host, _, data = name.removeprefix('b2se-').rpartition('_')
    ratio = PARAMETERS[name] / PARAMETERS[f'{host}_b2se-recipe_{data}']
    if host.startswith(('mobilenet', 'shufflenet')):
        assert ratio == pytest.approx(1, abs=0.1)
    else:
        assert ratio < 0.95


@pytest.mark.parametrize(
    ('name', 'parameters', 'macs'),
    [
        ('resnet20_b2se-recipe_cifar100', 0.28, 41.4),
        ('bsconv-u-resnet20_cifar100', 0.05, 7.9),
        ('bsconv-s-resnet20_cifar100', 0.03, 5.7),
        ('resnet56_b2se-recipe_cifar100', 0.86, 127.4),
        ('bsconv-u-resnet56_cifar100', 0.13, 21.4),
        ('bsconv-s-resnet56_cifar100', 0.08, 15.4),
    ],
)
def test_bsconv_matches_its_authors_counts(name, parameters, macs):
    """Their MACs come out with BN at two a value, ReLU at one, and the stem replaced too."""
    assert round(PARAMETERS[name], 2) == parameters
    backbone = MODELS.build(Config.fromfile(find_config(name)).model.backbone)
    if name.startswith('bsconv'):
        backbone.host.stem.conv = (BSConvU if name.startswith('bsconv-u') else BSConvS)(3, 16)
    extra = [64 * 100]  # The head.
    for layer in backbone.modules():
        # Half of the ReLUs follow a block's sum, and are no layer of their own.
        weight = {'BatchNorm2d': 2, 'ReLU': 1, 'BasicBlock': 1}.get(type(layer).__name__, 0)
        layer.register_forward_hook(
            lambda _, __, out, weight=weight: extra.append(weight and weight * out.numel())
        )
    counted = count_macs(backbone, torch.zeros(1, 3, 32, 32)) + sum(extra)
    assert counted / 1e6 == pytest.approx(macs, rel=0.01)


def test_our_mobilenet_v1_is_as_large_as_timms():
    timm = pytest.importorskip('timm')
    theirs = timm.create_model('mobilenetv1_100', num_classes=0)
    ours = MODELS.build(dict(type='mmhybrid.MobileNetV1'))
    x = torch.zeros(1, 3, 64, 64)
    assert count_parameters(ours) == count_parameters(theirs)
    assert count_macs(ours, x) == count_macs(theirs, x)


def test_fcts_cnn_branch_is_resnet18_and_unfused_stages_are_not_built():
    from torchvision.models import resnet18

    def shapes(*parts):
        convs = [m for part in parts for m in part.modules() if isinstance(m, nn.Conv2d)]
        return [(conv.weight.shape, conv.stride) for conv in convs]

    fct = MODELS.build(dict(type='mmhybrid.FCT'))
    assert shapes(fct.stem.conv, *(stage.cnn for stage in fct.stages)) == shapes(resnet18())
    ablations = ['fct_transformer-only', 'fct_fuse1', 'fct_fuse2', 'fct_fuse3', 'fct']
    sizes = [PARAMETERS[f'{name}_flowers102'] for name in ablations]
    assert sizes == sorted(set(sizes))
