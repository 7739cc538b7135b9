import numpy as np
import pytest
import torch
from mmdet.apis import DetInferencer, inference_detector, init_detector
from mmdet.models import YOLOV3Head
from mmengine import DefaultScope
from support import CONFIG, build

import mmhybrid
from mmhybrid import InputError
from mmhybrid.analysis.cost import count_macs, count_parameters
from mmhybrid.data.batches import Targets
from mmhybrid.layers.darknet import SameSizeMaxPool
from mmhybrid.layers.fusion import FUSIONS


def test_the_network_has_darknets_size():
    def cost(fusion, classes=20):
        model = build(f'yolov3-tiny_{fusion}_voc07', **{'model.bbox_head.num_classes': classes})
        return count_parameters(model), 2 * count_macs(model, torch.zeros(1, 3, 416, 416)) / 1e9

    parameters, bflops = cost('cat')
    assert (parameters, round(bflops, 3)) == (8_713_766, 5.472)
    assert cost('cat', 80) == (8_852_366, pytest.approx(5.565, abs=5e-4))
    assert 0 < cost('b-cat')[1] - bflops < 0.001


def test_the_stride_one_pool_does_not_pad_with_zero():
    pooled = SameSizeMaxPool()(-torch.tensor([[[[1.0, 2], [3, 4]]]]))
    assert pooled.tolist() == [[[[-1, -2], [-3, -4]]]]


def test_the_head_equals_mmdetections():
    ours = build('yolov3-tiny_cat_voc07').bbox_head
    with DefaultScope.overwrite_default_scope('mmdet'):
        anchors = dict(type='YOLOAnchorGenerator', base_sizes=ours.anchors, strides=[16, 32])
        stock = YOLOV3Head(20, [384, 256], [256, 512], anchors, featmap_strides=[16, 32]).eval()
    stock.convs_bridge.load_state_dict(ours.convs.state_dict())
    stock.convs_pred.load_state_dict(ours.predictors.state_dict())
    features = [torch.randn(1, 384, 4, 6), torch.randn(1, 256, 2, 3)]
    torch.testing.assert_close(ours(features), stock(features)[0])


@pytest.mark.parametrize('recipe', ['', '_darknet'])
@pytest.mark.parametrize('fusion', FUSIONS)
def test_an_odd_batch_of_background_gives_every_parameter_a_gradient(fusion, recipe):
    model = build(f'yolov3-tiny_{fusion}{recipe}_voc07').train()
    assert model.neck.fusions[0].fusion == fusion
    nothing = Targets.pad([torch.zeros(0, 4)], [torch.zeros(0).long()])
    sum(model(torch.rand(1, 3, 47, 80), nothing, mode='loss').values()).backward()
    assert all(p.grad is not None and p.grad.isfinite().all() for p in model.parameters())


def test_the_detector_asks_any_backbone_for_its_channels():
    model = build(**{'model.backbone': dict(type='mmdet.ResNet', depth=18)})
    assert model.neck.in_channels == (256, 512)
    assert [x.shape[2:] for x in model(torch.rand(1, 3, 80, 80))] == [(5, 5), (3, 3)]
    with pytest.raises(InputError, match=r'needs maps at strides \[16, 32\]'):
        build(**{'model.backbone.out_indices': (0, 1)})


@pytest.mark.filterwarnings('ignore:Failed to add')
def test_mmdetections_apis_find_what_our_predictor_finds(trained):
    checkpoint, config = str(trained / 'final.pth'), str(trained / f'{CONFIG}.py')
    image = str(trained / 'data' / 'JPEGImages' / '000130.jpg')
    expected = mmhybrid.load(checkpoint)(image, score_thr=0.005)
    assert len(expected.scores)
    model = init_detector(config, checkpoint, device='cpu')
    assert model.dataset_meta['classes'] == ('circle', 'square', 'triangle')
    for source in (image, mmhybrid.core.images.read_image(trained / image)):
        found = inference_detector(model, source).pred_instances
        np.testing.assert_allclose(found.bboxes[:5], expected.boxes[:5], atol=0.01)
    for given in (config, None):  # The checkpoint alone will do.
        (found,) = DetInferencer(given, checkpoint, 'cpu', show_progress=False)(image)[
            'predictions'
        ]
        np.testing.assert_allclose(found['scores'][:5], expected.scores[:5], atol=1e-4)
