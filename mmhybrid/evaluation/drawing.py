"""Results drawn on images."""

import colorsys
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mmhybrid.core.postprocess import Detections

from .fonts import legible

_font = lru_cache(maxsize=32)(ImageFont.truetype)


def colour(label: int) -> tuple[float, float, float]:
    """RGB in 0..1. Steps of the golden ratio keep neighbouring classes apart."""
    return colorsys.hsv_to_rgb((0.58 + label * 0.618) % 1, 0.85, 0.8)


def _bgr(label: int) -> tuple[int, ...]:
    """Dark enough for white text."""
    red, green, blue = colour(label)
    scale = 255 * min(1, 0.45 / (0.3 * red + 0.59 * green + 0.11 * blue))
    return tuple(round(scale * value) for value in (blue, green, red))


def _tag(canvas: Image.Image, x: float, y: float, name: str, suffix: str, label: int) -> None:
    """A name on a patch of its class's colour, above (x, y) and inside the picture."""
    text, font_file = legible(name)
    font = _font(font_file, max(11, round(max(canvas.size) / 42)))
    width, height = font.getlength(text + suffix) + 4, sum(font.getmetrics())
    x, y = max(0, min(x, canvas.width - width)), max(0, y - height)
    pen = ImageDraw.Draw(canvas)
    pen.rectangle((x, y, x + width, y + height), _bgr(label))
    pen.text((x + 2, y), text + suffix, 'white', font)


def draw_boxes(
    image: np.ndarray, found: Detections, classes: Sequence[str], scores: bool = True
) -> np.ndarray:
    """A copy of a BGR image with the boxes on it, the best on top."""
    canvas = Image.fromarray(image)
    line = max(2, round(max(canvas.size) / 300))
    for box, score, label in zip(found.boxes[::-1], found.scores[::-1], found.labels[::-1]):
        ImageDraw.Draw(canvas).rectangle(box.tolist(), outline=_bgr(label), width=line)
        _tag(canvas, box[0], box[1], classes[label], f' {score:.2f}' if scores else '', label)
    return np.asarray(canvas)


def draw_caption(image: np.ndarray, text: str, label: int = 0) -> np.ndarray:
    canvas = Image.fromarray(image)
    _tag(canvas, 0, 0, text, '', label)
    return np.asarray(canvas)


def shrink(image: np.ndarray, found: Detections, side: int = 400) -> tuple[np.ndarray, Detections]:
    """An image and its boxes with the long side at ``side``, so that tags come out alike."""
    factor = side / max(image.shape[:2])
    size = max(1, round(image.shape[1] * factor)), max(1, round(image.shape[0] * factor))
    image = cv2.resize(image, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)
    return image, found.rescaled((1 / factor, 1 / factor), size)


def sheet(images: Sequence[np.ndarray], columns: int = 4, gap: int = 4) -> np.ndarray:
    """Images side by side on white."""
    height, width = (max(image.shape[axis] for image in images) + gap for axis in (0, 1))
    columns = min(columns, len(images))
    rows = -(-len(images) // columns)
    result = np.full((rows * height - gap, columns * width - gap, 3), 255, np.uint8)
    for index, image in enumerate(images):
        top, left = index // columns * height, index % columns * width
        result[top : top + image.shape[0], left : left + image.shape[1]] = image
    return result
