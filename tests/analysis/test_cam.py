from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from mmhybrid.analysis import cam
from mmhybrid.core.images import read_image, write_image
from mmhybrid.data.shapes import sample_images
from mmhybrid.deploy.building import build_model
from mmhybrid.deploy.network import card_of
from mmhybrid.deploy.predictor import open_model
from mmhybrid.engine import model_file, settings

library = pytest.importorskip('pytorch_grad_cam')


@pytest.mark.parametrize('method', ['gradcam', 'gradcam++'])
def test_a_detections_map_peaks_inside_its_box(coco_checkpoint, shared_data, method):
    model, description = open_model(coco_checkpoint)
    card = card_of(model, description)
    folder = shared_data / 'voc2007-sample/VOCdevkit/VOC2007/JPEGImages'
    for name, rank in (('000004', 0), ('000004', 1), ('000010', 0), ('000058', 0)):
        explanation = cam.explain(
            model, card, read_image(folder / f'{name}.jpg'), method, rank=rank
        )
        y, x = np.unravel_index(explanation.values.argmax(), explanation.values.shape)
        x1, y1, x2, y2 = explanation.box
        assert x1 <= x <= x2
        assert y1 <= y <= y2


@pytest.mark.parametrize(
    'name',
    ['fusenet-t_in1k', 'fct_flowers102', 'cirnet-tiny_mini-imagenet', 'b2se-resnet20_cifar10'],
)
def test_each_family_gives_the_map_of_the_definition(name):
    torch.manual_seed(0)
    description = model_file.model_config(settings.load_config(name), ())
    model, (image,) = build_model(description), sample_images(1)
    card = card_of(model, description, (256, 256) if 'fct' in name else (96, 96))
    batch = torch.from_numpy(card.preprocess([image]))
    features = model.backbone(batch)
    logits = model.head(model.neck(features))[0]
    for label in range(len(logits)):  # Under random weights, a class may have no positive evidence.
        (gradient,) = torch.autograd.grad(logits[label], features[-1], retain_graph=True)
        want = (gradient.mean((2, 3), keepdim=True) * features[-1]).sum(1, keepdim=True).relu()
        if want.std() > 0.1 * want.max():
            break
    want = nn.functional.interpolate(want.detach(), batch.shape[2:], mode='bilinear')
    have = cam.explain(model, card, image, label=label).values
    assert np.corrcoef(have.ravel(), want.ravel())[0, 1] > 0.999
    for method in cam.METHODS[1:]:
        assert cam.render(cam.explain(model, card, image, method, label)).shape == (*have.shape, 3)


def test_guided_backpropagation_equals_the_librarys_on_a_relu_network():
    torch.manual_seed(0)
    layers = (
        nn.Conv2d(3, 4, 3),
        nn.ReLU(),
        nn.Conv2d(4, 4, 3),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(16, 2),
    )
    model, images = nn.Sequential(*layers), torch.randn(1, 3, 6, 6, requires_grad=True)
    have = cam.guided_gradient(model, images, 1)
    assert have.any()
    np.testing.assert_allclose(
        have, library.GuidedBackpropReLUModel(model, 'cpu')(images, 1), atol=1e-6
    )


def test_the_command_lays_out_models_and_methods(run, coco_checkpoint, shared_data):
    photo = shared_data / 'voc2007-sample/VOCdevkit/VOC2007/JPEGImages/000004.jpg'
    methods = '--method=gradcam', '--method=guided-gradcam', '--layer=backbone.stages.2'
    run('cam', coco_checkpoint, photo, '--compare', coco_checkpoint, *methods, '-o', 'c.png')
    height, width, _ = read_image(Path('c.png')).shape
    assert round(width / height) == 5
    write_image(Path('blank.png'), np.zeros((50, 50, 3), np.uint8))
    assert 'nothing to explain' in run('cam', coco_checkpoint, 'blank.png', status=1)
    assert 'no layer' in run('cam', coco_checkpoint, photo, '--layer=x', status=1)
