import pytest
import torch
from mmengine import Config
from mmengine.registry import MODELS, DefaultScope

from mmhybrid.core.zoo import find_config


def model_config(name):
    return Config.fromfile(find_config(name)).model


@pytest.mark.parametrize(
    ('detector', 'classifier'),
    [
        ('fusenet-t_yolo_voc07', 'fusenet-t_in1k'),
        ('fct_yolo_voc07', 'fct_flowers102'),
        ('cirnet-small_yolo_voc07', 'cirnet-small_mini-imagenet'),
        ('b2se-resnet50_yolo_voc07', 'b2se-resnet50_in1k'),
    ],
)
def test_a_classifier_fills_the_whole_backbone_and_no_parameter_is_unused(
    detector, classifier, tmp_path
):
    weights = MODELS.build(model_config(classifier).backbone).state_dict(prefix='backbone.')
    torch.save(dict(state_dict=weights), path := str(tmp_path / 'classifier.pth'))
    config = model_config(detector)
    config.backbone.init_cfg = dict(type='Pretrained', checkpoint=path)
    with DefaultScope.overwrite_default_scope('mmdet'):
        model = MODELS.build(config)
    model.backbone.init_weights()
    for name, tensor in model.backbone.state_dict(prefix='backbone.').items():
        assert torch.equal(tensor, weights[name])

    features = model.extract_feat(torch.randn(1, 3, 80, 48))
    assert [tuple(x.shape[2:]) for x in features] == [(5, 3), (3, 2)]
    sum(x.sum() for x in features).backward()
    assert all(parameter.grad is not None for parameter in model.backbone.parameters())
