"""The orthonormal loss reaches the log and the optimiser of stock models, with no hook set."""

import copy

import pytest
import torch
import torch.distributed as dist
from mmdet.structures import DetDataSample
from mmengine import ConfigDict
from mmengine.model import MMDistributedDataParallel
from mmengine.optim import OptimWrapper
from mmengine.registry import MODELS, DefaultScope
from mmengine.structures import InstanceData
from mmpretrain.structures import DataSample

from mmhybrid.layers.bsconv import Subspace


def backbone(weight=0.1, **options):
    host = dict(type='mmhybrid.CIFARResNet', depth=8)
    block = dict(type='mmhybrid.B2SE', loss_weight=weight)
    return dict(type='mmhybrid.Embedded', host=host, block=block, **options)


def build(scope, **config):
    torch.manual_seed(0)
    with DefaultScope.overwrite_default_scope(scope):
        return MODELS.build(ConfigDict(config))


def classifier(**options):
    head = dict(type='LinearClsHead', num_classes=2, in_channels=64)
    parts = dict(backbone=backbone(**options), neck=dict(type='GlobalAveragePooling'), head=head)
    samples = [DataSample().set_gt_label(label) for label in (0, 1)]
    model = build('mmpretrain', type='ImageClassifier', **parts)
    return model, dict(inputs=torch.randn(2, 3, 8, 8), data_samples=samples)


def detector(**options):
    head = dict(type='FCOSHead', num_classes=1, in_channels=64, strides=[4], stacked_convs=0)
    head.update(
        feat_channels=64,
        regress_ranges=[(-1, 99)],
        loss_cls=dict(type='CrossEntropyLoss', use_sigmoid=True),
    )
    parts = dict(backbone=backbone(out_indices=(2,), **options), neck=None, bbox_head=head)
    model = build('mmdet', type='FCOS', data_preprocessor=dict(type='DetDataPreprocessor'), **parts)
    sample = DetDataSample()
    boxes = torch.tensor([[1.0, 1, 14, 14]])
    sample.gt_instances = InstanceData(bboxes=boxes, labels=torch.tensor([0]))
    return model, dict(inputs=[torch.randn(3, 16, 16)], data_samples=[sample])


def bases(model):
    return [layer.basis.weight for layer in model.modules() if isinstance(layer, Subspace)]


def reference(weights):
    grams = [w.flatten(1) @ w.flatten(1).T for w in weights]
    return 0.1 * sum((gram - torch.eye(len(gram))).square().sum().sqrt() for gram in grams)


def step(model, batch):
    return model.train_step(batch, OptimWrapper(torch.optim.SGD(model.parameters(), lr=1)))


@pytest.mark.parametrize('make', [classifier, detector])
def test_it_is_logged_and_moves_the_weights_by_its_gradient(make):
    (model, batch), (plain, _) = make(), make(weight=0)
    expected = reference(bases(model))
    gradients = torch.autograd.grad(expected, bases(model))
    log, plain_log = step(model, batch), step(plain, batch)
    assert 'loss_orthonormal' not in plain_log
    torch.testing.assert_close(log['loss_orthonormal'], expected)
    torch.testing.assert_close(log['loss'], plain_log['loss'] + expected)
    for with_loss, without, gradient in zip(bases(model), bases(plain), gradients, strict=True):
        torch.testing.assert_close(without - with_loss, gradient)


def test_a_copy_has_its_own_loss_and_other_modes_are_untouched():
    model, batch = classifier()
    twin = copy.deepcopy(model)
    torch.nn.init.zeros_(bases(twin)[0])
    losses = twin(batch['inputs'], batch['data_samples'], 'loss')
    torch.testing.assert_close(losses['loss_orthonormal'], reference(bases(twin)))
    assert twin(batch['inputs']).shape == (2, 2)
    assert len(twin.val_step(batch)) == 2


def test_frozen_stages_are_left_out():
    model, batch = classifier(frozen_stages=2)
    expected = reference(bases(model.backbone.host.stages[2]))
    torch.testing.assert_close(step(model, batch)['loss_orthonormal'], expected)


def test_under_distributed_data_parallel(tmp_path):
    (model, batch), (alone, _) = classifier(), classifier()
    dist.init_process_group('gloo', f'file://{tmp_path}/store', rank=0, world_size=1)
    try:
        wrapped = MMDistributedDataParallel(module=model)
        logs = [step(wrapped, batch) for _ in range(2)]  # A missed parameter fails the second.
    finally:
        dist.destroy_process_group()
    for log in logs:
        torch.testing.assert_close(log['loss_orthonormal'], step(alone, batch)['loss_orthonormal'])
