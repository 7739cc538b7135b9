"""Detection scores under two protocols, with no loop over images or detections.

================  ==============================  ================================
                  VOC2007 devkit                  ``darknet detector map``
================  ==============================  ================================
IoU               inclusive pixels, at least 0.5  continuous, over 0.5
difficult object  a hit is neither true nor false  a hit is false
AP                11 points                       area under the envelope
================  ==============================  ================================
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .boxes import iou
from .errors import InputError
from .postprocess import Detections

VOC_PROTOCOL = 'VOC2007: 11-point AP, IoU >= 0.5 on inclusive pixels, difficult objects ignored'
DARKNET_PROTOCOL = (
    'darknet: IoU > 0.5, a hit on a difficult object is false, AP by area; '
    'precision, recall, F1 and average IoU pool all classes over score 0.5'
)
# As floats, 0.3, 0.6 and 0.7 come out a hair high. MMDetection's eval_map has the same points, and
# we keep them so that scores compare. It shows only on small sets.
_RECALL_POINTS = np.arange(11) * 0.1
_PAIRS_AT_ONCE = 2**20


@dataclass(frozen=True)
class Truth:
    """One image's objects: boxes (N, 4), labels (N,) and difficult flags (N,)."""

    boxes: np.ndarray
    labels: np.ndarray
    difficult: np.ndarray


@dataclass(frozen=True)
class DetectionScores:
    """Scores in 0..1, for the classes that have an object which is not difficult."""

    images: int
    ap: dict[str, float]
    objects: dict[str, int]
    curves: dict[str, tuple[np.ndarray, np.ndarray]]  # Recall and precision.
    darknet: dict[str, float]

    @property
    def mean_ap(self) -> float:
        return float(np.mean(list(self.ap.values())))

    def to_json(self) -> dict[str, Any]:
        return {
            'mAP': self.mean_ap,
            'protocol': VOC_PROTOCOL,
            'images': self.images,
            'AP': self.ap,
            'objects': self.objects,
            'darknet': {'protocol': DARKNET_PROTOCOL, **self.darknet},
        }


class _Table(NamedTuple):
    """The boxes of all images. ``groups`` numbers each pair of image and class."""

    boxes: np.ndarray
    labels: np.ndarray
    groups: np.ndarray

    @classmethod
    def of(cls, images: Sequence[Detections | Truth], classes: int) -> '_Table':
        labels = np.concatenate([image.labels for image in images]).astype(np.int64)
        index = np.repeat(np.arange(len(images)), [len(image.labels) for image in images])
        boxes = np.concatenate([image.boxes for image in images]).astype(np.float64)
        return cls(boxes, labels, index * classes + labels)

    def take(self, rows: np.ndarray) -> '_Table':
        return _Table(*(column[rows] for column in self))


def _nearest(found: _Table, truth: _Table, inclusive: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each detection's best IoU with an object of its image and class, and that object's row."""
    order = np.argsort(truth.groups, kind='stable')
    first = np.searchsorted(truth.groups[order], found.groups)
    counts = np.searchsorted(truth.groups[order], found.groups, side='right') - first
    best, rows = np.zeros(len(first)), np.zeros(len(first), np.int64)
    paired = np.flatnonzero(counts)
    cuts = np.flatnonzero(np.diff(counts[paired].cumsum() // _PAIRS_AT_ONCE)) + 1
    for part in np.split(paired, cuts) if len(paired) else ():
        starts = counts[part].cumsum() - counts[part]
        owner = np.repeat(np.arange(len(part)), counts[part])
        objects = order[(first[part] - starts)[owner] + np.arange(len(owner))]
        overlaps = iou(found.boxes[part[owner]], truth.boxes[objects], inclusive)
        best[part] = np.maximum.reduceat(overlaps, starts)
        winners = np.where(overlaps == best[part][owner], objects, len(order) - 1)
        rows[part] = np.minimum.reduceat(winners, starts)
    return best, rows


def _first_claims(hits: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Of the hits on one object, only the first (the best scored) is true."""
    candidates = np.flatnonzero(hits)
    true = np.zeros(len(hits), bool)
    true[candidates[np.unique(rows[candidates], return_index=True)[1]]] = True
    return true


def _envelope(true: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The running count of true detections, and the best precision from each one onwards."""
    count = true.cumsum()
    precision = count / np.arange(1, len(true) + 1)
    return count, np.maximum.accumulate(precision[::-1])[::-1]


def _darknet_scores(found: _Table, scores: np.ndarray, truth: _Table) -> dict[str, float]:
    overlap, rows = _nearest(found, truth, inclusive=False)
    true = _first_claims(overlap > 0.5, rows)
    areas = []
    for label, objects in zip(*np.unique(truth.labels, return_counts=True)):
        of_class = true[found.labels == label]
        areas.append(_envelope(of_class)[1][of_class].sum() / objects)
    confident = scores > 0.5
    hits, claims = (true & confident).sum(), max(confident.sum(), 1)
    return {
        'mAP': float(np.mean(areas)),
        'precision': float(hits / claims),
        'recall': float(hits / len(truth.labels)),
        'F1': float(2 * hits / (confident.sum() + len(truth.labels))),
        'average_IoU': float(overlap[true & confident].sum() / claims),
    }


def score_detections(
    detections: Sequence[Detections], truths: Sequence[Truth], classes: Sequence[str]
) -> DetectionScores:
    """Score each image's detections. Classes with no object in ``truths`` are left out."""
    if all(image.difficult.all() for image in truths):
        raise InputError('there is nothing to score: these images hold no ordinary object')
    truth, found = _Table.of(truths, len(classes)), _Table.of(detections, len(classes))
    difficult = np.concatenate([image.difficult for image in truths]).astype(bool)
    objects = np.bincount(truth.labels[~difficult], minlength=len(classes))
    scores = np.concatenate([image.scores for image in detections])
    ranked = np.argsort(-scores, kind='stable')
    ranked = ranked[objects[found.labels[ranked]] > 0]
    found, scores = found.take(ranked), scores[ranked]

    overlap, rows = _nearest(found, truth, inclusive=True)
    counted = ~((overlap >= 0.5) & difficult[rows])
    true = _first_claims(overlap >= 0.5, rows)
    ap, curves = {}, {}
    counts = {name: int(count) for name, count in zip(classes, objects) if count}
    for label in np.flatnonzero(objects).tolist():
        count, precision = _envelope(true[counted & (found.labels == label)])
        recall = count / objects[label]
        points = np.searchsorted(recall, _RECALL_POINTS)
        ap[classes[label]] = float(np.append(precision, 0)[points].mean())
        curves[classes[label]] = recall, precision
    darknet = _darknet_scores(found, scores, truth.take(~difficult))
    return DetectionScores(len(truths), ap, counts, curves, darknet)
