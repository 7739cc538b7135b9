"""Box geometry. A box is (x1, y1, x2, y2) in zero-based pixels."""

import numpy as np


def iou(a: np.ndarray, b: np.ndarray, inclusive: bool = False) -> np.ndarray:
    """The IoU of boxes that broadcast together. ``inclusive`` counts both edge pixels, as VOC."""
    extra = float(inclusive)
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2]) + extra
    shared = _area(sides.clip(min=0))
    total = _area(a[..., 2:] - a[..., :2] + extra) + _area(b[..., 2:] - b[..., :2] + extra)
    return shared / np.maximum(total - shared, 1e-12)


def _area(sides: np.ndarray) -> np.ndarray:
    return sides[..., 0] * sides[..., 1]


def clip(boxes: np.ndarray, width: float, height: float) -> np.ndarray:
    return boxes.clip(0, np.array([width, height, width, height], boxes.dtype))


def turn_upright(boxes: np.ndarray, orientation: int, width: int, height: int) -> np.ndarray:
    """Move boxes from an image's stored frame to its upright one, of ``width`` x ``height``."""
    boxes = boxes[:, [1, 0, 3, 2]] if orientation >= 5 else boxes.copy()
    if orientation in (2, 3, 6, 7):
        boxes[:, [0, 2]] = width - boxes[:, [2, 0]]
    if orientation in (3, 4, 7, 8):
        boxes[:, [1, 3]] = height - boxes[:, [3, 1]]
    return boxes
