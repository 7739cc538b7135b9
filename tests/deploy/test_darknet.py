import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from support import build, weights

import mmhybrid
from mmhybrid.core.boxes import iou
from mmhybrid.core.images import read_image
from mmhybrid.engine import model_file, settings


def test_the_public_weights_score_and_box_as_in_opencv(run, shared_data):
    folder, sample = shared_data / 'darknet', shared_data / 'voc2007-sample'
    assert 'mask 1,2,3' in run('import-darknet', folder / 'yolov3-tiny.weights', '-o', 'coco.pth')
    run('test', 'coco.pth', '--data', sample, '--json', 'score.json')
    score = json.loads(Path('score.json').read_text())
    assert score['mAP'] == pytest.approx(0.6702, abs=0.001)
    assert (len(score['AP']), score['protocol'][:7]) == (20, 'VOC2007')

    predictor = mmhybrid.load('coco.pth')
    assert list(predictor.classes) == (folder / 'coco.names').read_text().splitlines()
    with (folder / 'opencv_detections.csv').open() as file:
        rows = list(csv.reader(file))[1:]
    for name in sorted({row[0] for row in rows})[:10]:
        found = predictor(sample / 'VOCdevkit/VOC2007/JPEGImages' / f'{name}.jpg', score_thr=0.005)
        for _, label, *values in (row for row in rows if row[0] == name):
            same = found.labels == predictor.classes.index(label)
            error = np.abs(
                np.c_[100 * found.scores, found.boxes][same]
                - np.array(values, float) * [100, 1, 1, 1, 1]
            )
            assert error.max(1).min() < 0.1


def test_import_then_export_gives_back_the_same_weights(shared_data, coco_checkpoint, tmp_path):
    exported = mmhybrid.export(coco_checkpoint, tmp_path / 'again.weights').path
    original = (shared_data / 'darknet' / 'yolov3-tiny.weights').read_bytes()
    assert exported.read_bytes()[20:] == original[20:]


@pytest.fixture(scope='module', params=['cat', 'add'])
def exported(request, tmp_path_factory):
    """A checkpoint with lively random weights under the default recipe, and its darknet export."""
    folder = tmp_path_factory.mktemp('darknet')
    cfg = settings.load_config(f'yolov3-tiny_{request.param}_voc07')
    settings.set_size(cfg, (128, 96))
    settings.set_classes(cfg, ('a b', '猫'))
    torch.manual_seed(0)
    model = build(cfg).train()
    for predictor in model.bbox_head.predictors:
        torch.nn.init.normal_(predictor.weight, std=0.05)
        torch.nn.init.zeros_(predictor.bias)
    for _ in range(15):  # So that BN's statistics are not the identity.
        model(torch.rand(2, 3, 32, 32))
    model_file.save_model(folder / 'm.pth', model.state_dict(), cfg, ('a b', '猫'))
    return folder / 'm.pth', mmhybrid.export(folder / 'm.pth', folder / 'm.weights').path


def test_an_export_imports_again_with_either_header(exported, tmp_path):
    checkpoint, path = exported
    (old := tmp_path / 'old.weights').write_bytes(
        bytes([0, 0, 0, 0, 1]) + bytes(11) + path.read_bytes()[20:]
    )
    mmhybrid.import_darknet(
        old, tmp_path / 'm.pth', path.with_suffix('.cfg'), path.with_suffix('.names')
    )
    want, have = (
        {k: v for k, v in weights(p).items() if v.ndim} for p in (checkpoint, tmp_path / 'm.pth')
    )
    torch.testing.assert_close(have, want, rtol=0, atol=0)
    assert mmhybrid.load(tmp_path / 'm.pth').card == mmhybrid.load(checkpoint).card


@pytest.mark.skipif(not hasattr(cv2.dnn, 'readNetFromDarknet'), reason='OpenCV 5 has no reader')
def test_opencv_finds_the_same_boxes_in_our_export(exported, shapes):
    checkpoint, path = exported
    image = cv2.resize(read_image(shapes / 'JPEGImages' / '000000.jpg'), (128, 96))
    net = cv2.dnn.readNetFromDarknet(str(path.with_suffix('.cfg')), str(path))
    net.setInput(cv2.dnn.blobFromImage(image, 1 / 255, swapRB=True))
    rows = np.concatenate(net.forward(net.getUnconnectedOutLayersNames())[::-1])
    boxes = np.c_[rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2] * [
        128,
        96,
        128,
        96,
    ]
    predictor = mmhybrid.load(checkpoint)
    (ours,), (scores,) = predictor.run(predictor.card.preprocess([image]))
    assert iou(ours, boxes).min() > 0.99
    confident = scores > 0.25  # OpenCV zeroes the scores under 0.2.
    assert confident.sum() > 5
    np.testing.assert_allclose(scores[confident], rows[:, 5:][confident], atol=2e-4)


def test_a_prefix_fine_tunes_and_other_lengths_are_refused(run, shared_data, shapes):
    content = (shared_data / 'darknet' / 'yolov3-tiny.weights').read_bytes()
    widths = [
        (3, 16),
        (16, 32),
        (32, 64),
        (64, 128),
        (128, 256),
        (256, 512),
        (512, 1024),
        (256, 512),
    ]
    end = 20 + 4 * (sum(o * (4 + 9 * i) for i, o in widths) + 256 * (4 + 1024))
    Path('tiny.conv.15').write_bytes(content[:end])
    options = '--data', shapes, '--epochs=1', '--size=32', '--load=tiny.conv.15'
    assert 'start afresh: neck.laterals.0' in run('train', 'yolov3-tiny_cat_voc07', *options)
    for wrong in (content[:-4], content + bytes(4), content[:7], b'<html>' * 10):
        Path('wrong.weights').write_bytes(wrong)
        assert 'truncated' in run('import-darknet', 'wrong.weights', '-o', 'x.pth', status=1)
    text = (shared_data / 'darknet' / 'yolov3-tiny.cfg').read_text()
    Path('other.cfg').write_text(text.replace('leaky', 'mish', 1))
    arguments = 'import-darknet', 'tiny.conv.15', '--cfg=other.cfg', '-o', 'x.pth'
    assert 'layer 0' in run(*arguments, status=1)
    assert not Path('x.pth').exists()


def test_a_gated_model_is_refused(run, trained):
    assert 'plain Cat or Add' in run('export', trained / 'final.pth', '-o', 'm.weights', status=1)
    assert not list(Path().iterdir())
