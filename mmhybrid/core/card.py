"""What a model file says of itself: its task, classes, and pre- and post-processing."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import cv2
import numpy as np

from .errors import InputError
from .postprocess import Suppression

FORMAT_VERSION = 1
MAX_SIDE = 8192


def check_version(version: object) -> None:
    if version != FORMAT_VERSION:
        raise InputError(
            f'it has format version {version}, and this mmhybrid reads version {FORMAT_VERSION}; '
            'upgrade mmhybrid'
        )


def suppression_of(test_cfg: Mapping[str, Any] | None) -> Suppression:
    options = dict(test_cfg or {})
    nms = dict(options.pop('nms', {}))
    kind = nms.pop('type', 'nms')
    if kind != 'nms' or not {*options, *nms} <= Suppression.__dataclass_fields__.keys():
        raise InputError(
            'test_cfg takes score_thr, nms_pre, max_per_img and nms=dict(type="nms", '
            f'iou_threshold=...); got {test_cfg}'
        )
    return Suppression(**options, **nms)


@dataclass(frozen=True)
class Preprocess:
    """Stretch to ``size`` (w, h), or resize the short edge and crop the centre; then normalise."""

    size: tuple[int, int]
    mean: tuple[float, ...]
    std: tuple[float, ...]
    rgb: bool
    short_edge: int | None = None

    def __post_init__(self) -> None:
        if not all(8 <= side <= MAX_SIDE for side in (*self.size, self.short_edge or 8)):
            raise InputError(f'the input size must be from 8 to {MAX_SIDE}; got {self.size}')

    def fit(self, image: np.ndarray) -> np.ndarray:
        """A BGR image at the network's size."""
        if self.short_edge is None:
            return cv2.resize(image, self.size)
        height, width = image.shape[:2]
        scaled = [int(self.short_edge * side / min(width, height)) for side in (width, height)]
        left, top = (max(0, (have - need) // 2) for have, need in zip(scaled, self.size))
        crop = cv2.resize(image, scaled)[top : top + self.size[1], left : left + self.size[0]]
        return crop if crop.shape[1::-1] == self.size else cv2.resize(crop, self.size)

    def __call__(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """BGR images to a float32 batch (B, 3, h, w)."""
        return self.normalise(list(map(self.fit, images)))

    def normalise(self, images: Sequence[np.ndarray]) -> np.ndarray:
        batch = np.empty((len(images), 3, self.size[1], self.size[0]), np.float32)
        for slot, image in zip(batch, images):
            planes = cv2.split(image)[:: -1 if self.rgb else 1]
            for out, plane, mean, std in zip(slot, planes, self.mean, self.std):
                np.subtract(plane, np.float32(mean), out=out)
                out /= np.float32(std)
        return batch


@dataclass(frozen=True)
class Card:
    """``suppression`` is None for a classifier. ``preprocess`` is None for a host's pipeline."""

    classes: tuple[str, ...]
    preprocess: Preprocess | None
    suppression: Suppression | None

    @property
    def detects(self) -> bool:
        return self.suppression is not None

    def to_json(self) -> str:
        return json.dumps({'format_version': FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, text: str) -> 'Card':
        try:
            content = json.loads(text)
            check_version(content['format_version'])
            fields = content['preprocess'].items()
            return cls(
                tuple(content['classes']),
                Preprocess(**{k: tuple(v) if isinstance(v, list) else v for k, v in fields}),  # type: ignore[arg-type]
                content['suppression'] and Suppression(**content['suppression']),
            )
        except (json.JSONDecodeError, KeyError, TypeError, AttributeError) as error:
            raise InputError('its mmhybrid description is damaged') from error
