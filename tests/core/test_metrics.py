import csv

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from mmdet.evaluation import eval_map
from torchvision import ops

from mmhybrid import InputError
from mmhybrid.core import anchors, annotations, metrics
from mmhybrid.core.boxes import iou
from mmhybrid.core.metrics import Truth, score_detections
from mmhybrid.core.postprocess import Detections, Suppression

seeds = st.integers(0, 10**6)


def random_boxes(rng, count):
    corners = rng.uniform(0, 30, (count, 2))
    return np.hstack([corners, corners + rng.uniform(10, 40, (count, 2))]).astype(np.float32)


def random_set(seed):
    rng = np.random.default_rng(seed)
    found, truths = [], []
    for count in [6, *rng.integers(0, 7, 5)]:
        truth = Truth(random_boxes(rng, count), rng.integers(0, 3, count), rng.random(count) < 0.2)
        rows = rng.integers(0, max(count, 1), 2 * count)
        near = truth.boxes[rows] + rng.normal(0, 2, (len(rows), 4)).clip(-4, 4).astype(np.float32)
        labels = np.r_[truth.labels[rows], rng.integers(0, 3, 3)]
        found.append(Detections(np.r_[near, random_boxes(rng, 3)], rng.random(len(labels)), labels))
        truths.append(truth)
    truths[0].difficult[0] = False
    return found, truths


def mmdet_scores(found, truths, count, darknet=False):
    results = [[np.c_[d.boxes, d.scores][d.labels == c] for c in range(count)] for d in found]
    labels = []
    for truth in truths:
        easy, hard = ~truth.difficult, truth.difficult & (not darknet)
        labels.append(dict(bboxes=truth.boxes[easy], labels=truth.labels[easy]))
        labels[-1].update(bboxes_ignore=truth.boxes[hard], labels_ignore=truth.labels[hard])
    options = dict(eval_mode='area' if darknet else '11points', use_legacy_coordinate=not darknet)
    mean, classes = eval_map(results, labels, logger='silent', nproc=1, **options)
    return mean, [entry['ap'] for entry in classes if entry['num_gts']]


@pytest.mark.parametrize('seed', range(8))
def test_both_protocols_equal_eval_map(seed, monkeypatch):
    monkeypatch.setattr(metrics, '_PAIRS_AT_ONCE', 7 if seed % 2 else 2**20)
    found, truths = random_set(seed)
    scores = score_detections(found, truths, 'abc')
    assert list(scores.ap.values()) == pytest.approx(mmdet_scores(found, truths, 3)[1], abs=1e-6)
    assert scores.darknet['mAP'] == pytest.approx(mmdet_scores(found, truths, 3, True)[0], abs=1e-6)


@given(seeds)
def test_the_papers_measures_equal_a_plain_loop(seed):
    found, truths = random_set(seed)
    overlaps, claims = [], 0
    classes = {label for truth in truths for label in truth.labels[~truth.difficult]}
    for image, truth in zip(found, truths):
        taken = set()
        for row in np.argsort(-image.scores):
            if image.scores[row] <= 0.5 or image.labels[row] not in classes:
                continue
            claims += 1
            pairs = ops.box_iou(torch.tensor(image.boxes[[row]]), torch.tensor(truth.boxes))[0]
            pairs = pairs.numpy() * (truth.labels == image.labels[row]) * ~truth.difficult
            if len(pairs) and pairs.max() > 0.5 and pairs.argmax() not in taken:
                taken.add(pairs.argmax())
                overlaps.append(pairs.max())
    precision = len(overlaps) / claims
    recall = len(overlaps) / sum((~truth.difficult).sum() for truth in truths)
    f1 = 2 * precision * recall / max(precision + recall, 1e-12)
    expected = dict(precision=precision, recall=recall, F1=f1, average_IoU=sum(overlaps) / claims)
    scores = score_detections(found, truths, 'abc').darknet
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-5)


def test_opencvs_detections_score_as_in_eval_map(shared_data):
    folder = annotations.open_folder(shared_data / 'voc2007-sample')
    classes, found, truths = folder.classes(), [], []
    with (shared_data / 'darknet' / 'opencv_detections.csv').open() as file:
        rows = [row for row in csv.reader(file) if row[1] in classes]
    for record in folder.read('test')[0]:
        own = [row for row in rows if row[0] == record.image.stem]
        values = np.array([row[2:] for row in own], float).reshape(-1, 5)
        labels = np.array([classes.index(row[1]) for row in own], int)
        found.append(Detections(values[:, 1:], values[:, 0], labels))
        labels = np.array(list(map(classes.index, record.names)))
        truths.append(Truth(record.boxes, labels, record.difficult))
    scores = score_detections(found, truths, classes)
    assert list(scores.ap.values()) == pytest.approx(mmdet_scores(found, truths, 20)[1], abs=1e-6)
    assert scores.mean_ap == pytest.approx(0.6702, abs=5e-5)


def test_no_detections_score_zero_and_no_objects_are_refused():
    nothing = Detections(np.empty((0, 4)), np.empty(0), np.empty(0, int))
    _, truths = random_set(0)
    assert score_detections([nothing] * len(truths), truths, 'abc').mean_ap == 0
    with pytest.raises(InputError, match='nothing to score'):
        score_detections([nothing], [Truth(nothing.boxes, nothing.labels, np.empty(0, bool))], 'a')


@given(seeds)
def test_iou_and_nms_equal_torchvision(seed):
    rng = np.random.default_rng(seed)
    boxes, scores = random_boxes(rng, 30), rng.random((30, 3), np.float32)
    tensor = torch.tensor(boxes)
    np.testing.assert_allclose(iou(boxes[:, None], boxes), ops.box_iou(tensor, tensor), atol=1e-6)
    rows, labels = np.nonzero(scores > 0.3)
    values = scores[rows, labels]
    kept = ops.batched_nms(tensor[rows], torch.tensor(values), torch.tensor(labels), 0.45).numpy()
    found = Suppression(score_thr=0.3)(boxes, scores)
    np.testing.assert_array_equal(found.boxes, boxes[rows[kept]])
    np.testing.assert_array_equal(found.labels, labels[kept])


def test_fitted_anchors_cover_what_the_default_ones_miss():
    sizes = np.random.default_rng(0).uniform((3, 200), (8, 400), (200, 2))
    assert anchors.coverage(sizes, np.array([(26, 36), (70, 140), (320, 250)])) == 0
    assert anchors.coverage(sizes, np.array(anchors.fit_anchors(sizes))) == 1
    alike = np.array(anchors.fit_anchors(np.array([(50.0, 50.0)]))).reshape(-1, 2)
    assert len(np.unique(alike, axis=0)) == 6
