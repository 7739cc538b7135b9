"""The contract of a backbone, on cases taken from the registry and the zoo's metafiles."""

import inspect
import math
import re

import pytest
import torch
import yaml
from mmengine import Config
from torch.nn.modules.batchnorm import _BatchNorm

from mmhybrid.core.errors import InputError
from mmhybrid.core.zoo import CONFIGS, find_config
from mmhybrid.models.backbones.base import Backbone, StagedBackbone
from mmhybrid.registry import MODELS

REGISTERED = [name for name, kind in MODELS.module_dict.items() if issubclass(kind, Backbone)]
STAGED = [name for name in REGISTERED if issubclass(MODELS.get(name), StagedBackbone)]


def zoo_forms():
    """The smallest config of each form: names that differ only in size or data are one form."""
    files = [path for path in CONFIGS.glob('*/metafile.yml') if 'yolov3' not in path.parent.name]
    models = [model for path in files for model in yaml.safe_load(path.read_text())['Models']]
    forms = {}
    for model in sorted(models, key=lambda model: model['Metadata']['Parameters']):
        name = model['Name']
        if not re.search('recipe|_yolo_|swapped|6-6|fuse[13]', name):
            form = re.sub(r'-(t|s|b|tiny|small|base|large|0\.5x)(?=_)', '', name).rpartition('_')[0]
            forms.setdefault(re.sub(r'(?<=net)(20|56|110)|(?<=vgg)\d+', '', form), name)
    return sorted(forms.values())


def seeded_build(config, seed=0, **changes):
    torch.manual_seed(seed)
    return MODELS.build({**config, **changes})


@pytest.fixture(scope='module', params=STAGED + zoo_forms())
def config(request):
    if request.param in STAGED:
        return dict(type=f'mmhybrid.{request.param}')
    return dict(Config.fromfile(find_config(request.param)).model.backbone, init_cfg=None)


@pytest.fixture(scope='module')
def backbone(config):
    return seeded_build(config)


def image(backbone, height, width):
    """Half the size for the 32-pixel forms, whose maps are large."""
    shrink = 2 if backbone.out_strides[-1] <= 8 else 1
    return torch.randn(1, 3, height // shrink, width // shrink)


def test_the_cases_leave_out_no_registered_backbone():
    assert set(REGISTERED) - set(STAGED) == {'Embedded'}
    assert {'b2se-resnet20_cifar10', 'vgg16-cir_cifar10', 'fusenet-s_eeff_in1k'} <= {*zoo_forms()}


@pytest.mark.parametrize('name', REGISTERED)
def test_takes_the_five_common_arguments(name):
    kinds = [MODELS.get(name), *([StagedBackbone] if name in STAGED else [])]
    taken = {argument for kind in kinds for argument in inspect.signature(kind).parameters}
    assert {'out_indices', 'frozen_stages', 'norm_cfg', 'norm_eval', 'init_cfg'} <= taken


@torch.no_grad()
def test_stated_channels_and_strides_are_true(backbone):
    x = image(backbone, 64, 128)
    maps = backbone.eval()(x)
    assert isinstance(maps, tuple)
    assert [tuple(m.shape) for m in maps] == [
        (1, channels, x.shape[2] // stride, x.shape[3] // stride)
        for channels, stride in zip(backbone.out_channels, backbone.out_strides, strict=True)
    ]


def test_one_odd_image_trains_every_parameter(backbone):
    x = image(backbone, 67, 47)
    maps = backbone.train()(x)
    for m, stride in zip(maps, backbone.out_strides):
        for found, side in zip(m.shape[2:], x.shape[2:]):
            assert found in (side // stride, math.ceil(side / stride))
    # The last map alone, as in a classifier.
    parameters = list(backbone.parameters())
    gradients = torch.autograd.grad(maps[-1], parameters, torch.randn_like(maps[-1]))
    assert all(gradient.isfinite().all() for gradient in gradients)
    assert sum(bool(gradient.any()) for gradient in gradients) > 0.85 * len(parameters)


@torch.no_grad()
def test_bf16_agrees_with_fp32(backbone):
    x = image(backbone, 32, 32)
    exact = backbone.eval()(x)[-1]
    with torch.autocast('cpu', torch.bfloat16):
        rough = backbone(x)[-1]
    assert 0 < (rough - exact).norm() < 0.1 * exact.norm()


@torch.no_grad()
def test_a_classifiers_checkpoint_loads_and_stays_frozen(config, backbone, tmp_path):
    path = str(tmp_path / 'classifier.pth')
    weights = {f'backbone.{name}': tensor for name, tensor in backbone.state_dict().items()}
    torch.save(dict(state_dict={**weights, 'head.fc.bias': torch.zeros(3)}), path)
    loaded = seeded_build(
        config, 1, frozen_stages=1, init_cfg=dict(type='Pretrained', checkpoint=path)
    )
    loaded.init_weights()
    x = image(backbone, 32, 32)
    assert torch.equal(loaded.eval()(x)[-1], backbone.eval()(x)[-1])

    loaded.train()
    frozen = {name for name, value in loaded.named_parameters() if not value.requires_grad}
    names = [name for name, _ in loaded.named_parameters()]
    if isinstance(loaded, StagedBackbone):
        assert frozen == {name for name in names if name.startswith(('stem.', 'stages.0.'))}
        assert [stage.training for stage in loaded.stages[:2]] == [False, True]
    else:
        assert not any(value.requires_grad for value in loaded._blocks[0].parameters())
        assert all(value.requires_grad for value in loaded._blocks[-1].parameters())


@pytest.mark.parametrize('name', ['FuseNet', 'FCT', 'CIRNet', 'CIFARResNet', 'MobileNetV1'])
def test_options_reach_every_layer(name):
    config = dict(type=f'mmhybrid.{name}', out_indices=(1,))
    grouped = seeded_build(config, norm_cfg=dict(type='GN', num_groups=1))
    assert len(grouped.stages) == 2
    assert not any(isinstance(layer, _BatchNorm) for layer in grouped.modules())
    fixed = seeded_build(config, norm_eval=True).train()
    assert {layer.training for layer in fixed.modules() if isinstance(layer, _BatchNorm)} == {False}


@pytest.mark.filterwarnings('ignore')
@pytest.mark.parametrize(
    'config',
    [
        dict(type='mmhybrid.FuseNet', arch=dict(base='t', repeats=(1, 1, 1, 1))),
        dict(type='mmhybrid.FCT', out_indices=(0, 1)),
        dict(type='mmhybrid.CIRNet', arch='tiny', out_indices=(1,)),
        dict(
            type='mmhybrid.Embedded',
            host=dict(type='mmhybrid.CIFARResNet', depth=8),
            block=dict(type='mmhybrid.B2SE'),
        ),
    ],
    ids=lambda config: config['type'],
)
@pytest.mark.skipif(not hasattr(torch.jit, 'trace'), reason='this torch has no torch.jit.trace')
def test_a_trace_and_both_layouts_give_the_same_maps(config):
    backbone = seeded_build(config).eval()
    traced = torch.jit.trace(backbone, torch.randn(1, 3, 36, 44), check_trace=False)
    x = torch.randn(2, 3, 36, 44)
    eager = backbone(x)[-1]
    torch.testing.assert_close(traced(x)[-1], eager, atol=1e-4, rtol=1e-4)
    other = backbone(x.to(memory_format=torch.channels_last))[-1]
    torch.testing.assert_close(other, eager, atol=1e-4, rtol=1e-4)
    assert eager.is_contiguous()


@pytest.mark.parametrize(
    ('name', 'options', 'message'),
    [
        ('FuseNet', dict(arch='xl'), 'one of t, s, b'),
        ('FuseNet', dict(arch=dict(widths=(8, 8, 8, 8))), 'needs the fields'),
        ('FuseNet', dict(arch=dict(base='t', widths=(8, 8))), 'each of 4 stages'),
        ('FuseNet', dict(arch=dict(base='t', heads=(1, 5, 1, 1))), 'among 5 heads'),
        ('FuseNet', dict(layout='EFX'), 'four letters'),
        ('FuseNet', dict(position='sine'), 'movable or learned'),
        ('FCT', dict(fused_stages=5), 'from 0 to 4'),
        ('CIRNet', dict(arch=dict(base='tiny', widths=(24, 24, 96, 192))), 'more outputs'),
        ('CIRNet', dict(out_indices=(4,)), 'among 0 to 3'),
        ('CIFARResNet', dict(depth=18), r'6n \+ 2'),
        ('Embedded', dict(host='resnet'), 'dict with a type'),
    ],
)
def test_a_bad_argument_is_named(name, options, message):
    with pytest.raises(InputError, match=message):
        MODELS.build(dict(type=f'mmhybrid.{name}', **options))


def test_a_checkpoint_of_another_model_or_a_missing_one_is_refused(tmp_path):
    torch.save({'backbone.layer1.weight': torch.ones(2)}, path := str(tmp_path / 'other.pth'))
    config = dict(type='mmhybrid.CIFARResNet', init_cfg=dict(type='Pretrained', checkpoint=path))
    with pytest.raises(InputError, match='none of the 1 tensors'):
        MODELS.build(config).init_weights()
    (tmp_path / 'other.pth').unlink()
    with pytest.raises(InputError, match='which is missing'):
        MODELS.build(config).init_weights()
