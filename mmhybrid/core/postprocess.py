"""From a network's outputs to results. Checkpoints, exports and the stock tools all use this."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from .boxes import clip


@dataclass(frozen=True)
class Detections:
    """One image's objects, best first: boxes (N, 4) in its pixels, scores (N,) and labels (N,)."""

    boxes: np.ndarray
    scores: np.ndarray
    labels: np.ndarray

    def above(self, score: float) -> 'Detections':
        keep = self.scores > score
        return Detections(self.boxes[keep], self.scores[keep], self.labels[keep])

    def rescaled(self, factors: tuple[float, float], size: tuple[int, int]) -> 'Detections':
        """Undo a resize by ``factors`` (x, y), and clip to the image's ``size`` (w, h)."""
        boxes = self.boxes / np.array(tuple(factors) * 2, np.float32)
        return Detections(clip(boxes, *size), self.scores, self.labels)

    def to_json(self, classes: tuple[str, ...]) -> list[dict[str, Any]]:
        return [
            {'class': classes[label], 'score': round(score, 5), 'box': [round(v, 2) for v in box]}
            for box, score, label in zip(
                self.boxes.tolist(), self.scores.tolist(), self.labels.tolist()
            )
        ]


@dataclass(frozen=True)
class Suppression:
    """Per-class NMS. The names are those of MMDetection's ``test_cfg``."""

    score_thr: float = 0.005
    iou_threshold: float = 0.45
    nms_pre: int = 3000
    max_per_img: int = 1000

    def __call__(self, boxes: np.ndarray, scores: np.ndarray) -> Detections:
        """Choose among one image's ``boxes`` (P, 4) by their class ``scores`` (P, C)."""
        flat = scores.ravel()
        chosen = np.flatnonzero(flat > self.score_thr)
        if 0 < self.nms_pre < len(chosen):
            chosen = chosen[np.argpartition(-flat[chosen], self.nms_pre)[: self.nms_pre]]
        priors, labels = np.divmod(chosen, scores.shape[1])
        corners = boxes[priors].astype(np.float64)
        rectangles = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        kept = [np.empty(0, np.int64)]
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            survivors = cv2.dnn.NMSBoxes(
                rectangles[members],  # type: ignore[arg-type]
                flat[chosen[members]],  # type: ignore[arg-type]
                0,
                self.iou_threshold,
            )
            kept.append(members[np.asarray(survivors, np.int64)])
        keep = np.concatenate(kept)
        keep = keep[np.argsort(-flat[chosen[keep]], kind='stable')]
        keep = keep[: self.max_per_img] if self.max_per_img > 0 else keep
        return Detections(boxes[priors[keep]], flat[chosen[keep]], labels[keep])
