"""A small generated data set in VOC format, for the demo and the tests."""

from pathlib import Path

import cv2
import numpy as np

from mmhybrid.core.boxes import iou

CLASSES = ('circle', 'square', 'triangle')


def _draw(image: np.ndarray, name: str, box: list[int], colour: list[int]) -> None:
    x1, y1, x2, y2 = box
    centre = (x1 + x2) // 2, (y1 + y2) // 2
    if name == 'circle':
        cv2.circle(image, centre, (x2 - x1) // 2, colour, -1, cv2.LINE_AA)
    elif name == 'square':
        cv2.rectangle(image, (x1, y1), (x2, y2), colour, -1)
    else:
        corners = np.array([(x1, y2), (x2, y2), (centre[0], y1)], np.int32)
        cv2.fillConvexPoly(image, corners, colour, cv2.LINE_AA)


def _picture(rng: np.random.Generator, side: int) -> tuple[np.ndarray, str]:
    """An image of up to four shapes of any colour, and its XML."""
    clouds = cv2.resize(rng.uniform(10, 90, (4, 4, 3)), (side, side), interpolation=cv2.INTER_CUBIC)
    image = (clouds + rng.normal(0, 5, clouds.shape)).clip(0, 255).astype(np.uint8)
    boxes, objects = np.empty((0, 4)), []
    for _ in range(rng.integers(2, 6)):
        size = int(side * rng.uniform(0.2, 0.42))
        x, y = rng.integers(0, side - size, 2).tolist()
        box = [x, y, x + size, y + size]
        if len(boxes) < 4 and not iou(boxes, np.array(box)).any():
            name = CLASSES[rng.integers(len(CLASSES))]
            _draw(image, name, box, rng.permutation([255, *rng.integers(60, 256, 2)]).tolist())
            boxes = np.vstack([boxes, box])
            tags = zip(('xmin', 'ymin', 'xmax', 'ymax'), box)
            corners = ''.join(f'<{tag}>{value + 1}</{tag}>' for tag, value in tags)
            objects.append(f'  <object><name>{name}</name><bndbox>{corners}</bndbox></object>\n')
    header = f'  <size><width>{side}</width><height>{side}</height></size>\n'
    return image, f'<annotation>\n{header}{"".join(objects)}</annotation>\n'


def sample_images(count: int, side: int = 256) -> list[np.ndarray]:
    rng = np.random.default_rng(1)
    return [_picture(rng, side)[0] for _ in range(count)]


def make_shapes(root: Path, train: int = 256, test: int = 64, side: int = 256) -> Path:
    rng = np.random.default_rng(0)
    for folder in ('JPEGImages', 'Annotations', 'ImageSets/Main'):
        (root / folder).mkdir(parents=True, exist_ok=True)
    names = [f'{index:06}' for index in range(train + test)]
    for name in names:
        image, xml = _picture(rng, side)
        cv2.imencode('.jpg', image)[1].tofile(root / 'JPEGImages' / f'{name}.jpg')
        (root / 'Annotations' / f'{name}.xml').write_text(xml)
    for split, members in (('trainval', names[:train]), ('test', names[train:])):
        (root / 'ImageSets' / 'Main' / f'{split}.txt').write_text('\n'.join([*members, '']))
    return root
