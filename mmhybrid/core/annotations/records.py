"""What every format is read into, and the checks that all formats share."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..boxes import clip, turn_upright
from ..errors import InputError
from ..images import read_header

_CONTROL = re.compile(r'\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\u200b\ufeff]')


@dataclass(frozen=True)
class Problem:
    """An ``error`` cannot be read rightly and stops training. A ``note`` was handled as it says."""

    severity: str
    kind: str
    file: str
    field: str
    message: str

    def __str__(self) -> str:
        return ': '.join(filter(None, (self.file, self.field, self.message)))


def error(file: Path | str, field: str, message: object, kind: str = 'unreadable') -> Problem:
    return Problem('error', kind, str(file), field, str(message))


def note(kind: str, file: Path | str, field: str, message: str) -> Problem:
    return Problem('note', kind, str(file), field, message)


class Object(NamedTuple):
    field: str  # Where it stands in its file.
    name: str
    box: tuple[float, float, float, float]
    difficult: bool = False


@dataclass
class Labels:
    """What a label file says of one image. ``relative`` boxes are fractions of its size."""

    objects: list[Object] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    size: tuple[float, float] | None = None
    relative: bool = False


@dataclass(frozen=True, eq=False)
class Item:
    """An image that was found, with the way to read its labels."""

    image: Path | None
    source: Path | None  # The label file. A YOLO background image has none.
    parse: Callable[[], Labels]
    wanted: str = ''  # The name of the image, for when it is missing.

    @property
    def path(self) -> Path:
        return self.image or (self.source or Path()).with_name(Path(self.wanted).name or '_')


@dataclass(frozen=True, eq=False)
class Record:
    """An image with its checked objects. Boxes are (N, 4), in the upright image's pixels."""

    image: Path
    source: Path | None
    width: int
    height: int
    boxes: np.ndarray
    names: tuple[str, ...]
    difficult: np.ndarray


def number(value: Any) -> float:
    try:
        result = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        hint = ' (write decimals with a point)' if ',' in str(value) else ''
        raise InputError('missing' if value in (None, '') else f'{value!r} is not a number{hint}')
    return result


def flag(value: Any) -> bool:
    text = str(value or '').strip().lower()
    if text in ('', 'false', 'no', 'none', 'unspecified'):
        return False
    return text in ('true', 'yes') or number(value) != 0


def clean_name(name: object) -> str:
    """Without control characters or stray white space, and with accents spelled one way."""
    text = _CONTROL.sub(' ', '' if name is None else str(name))
    return unicodedata.normalize('NFC', ' '.join(text.split()))


def read_record(item: Item) -> tuple[Record | None, list[Problem]]:
    source = item.source or item.path
    try:
        labels = item.parse()
    except InputError as cause:
        labels = Labels(problems=[error(source, '', cause)])
    problems = labels.problems
    if item.image is None:
        return None, [*problems, error(source, 'image', f'no image {item.wanted} was found')]
    try:
        header = read_header(item.image)
    except InputError as cause:
        return None, [*problems, error(item.image, 'image', cause)]

    width, height = size = header.width, header.height
    boxes = np.array([entry.box for entry in labels.objects], np.float64).reshape(-1, 4)
    if labels.relative:
        boxes *= size * 2
    elif labels.size != size and header.orientation >= 5 and labels.size == (height, width):
        boxes = turn_upright(boxes, header.orientation, width, height)
        problems.append(note('turned', source, 'size', 'boxes turned upright with the image'))
    elif labels.size and _was_resized(labels.size, size, boxes):
        message = (
            'its boxes are for {:g} x {:g} pixels, and the image has {} x {}; '
            'it looks as if the image was resized after labelling'
        )
        problems.append(error(source, 'size', message.format(*labels.size, *size), 'resized'))
    elif labels.size != size and not any(p.severity == 'error' for p in problems):
        stated = '{:g} x {:g}'.format(*labels.size) if labels.size else 'missing'
        message = f"{stated}; the image's own {width} x {height} is used"
        problems.append(note('size', source, 'size', message))

    clipped = clip(boxes, width, height)
    keep = (clipped[:, 2] > clipped[:, 0]) & (clipped[:, 3] > clipped[:, 1])
    # Tools that count from 0 and from 1 differ by a pixel, which is not worth a note.
    for row in np.flatnonzero(~keep | (np.abs(clipped - boxes).max(1) > 1.001)):
        kind, message = _fault(boxes[row], keep[row])
        problems.append(note(kind, source, labels.objects[row].field, message))
    kept = [entry for entry, is_kept in zip(labels.objects, keep) if is_kept]
    names = tuple(entry.name for entry in kept)
    difficult = np.array([entry.difficult for entry in kept], bool)
    boxes = clipped[keep].astype(np.float32)
    return Record(item.image, item.source, width, height, boxes, names, difficult), problems


def _was_resized(stated: tuple[float, float], size: tuple[int, int], boxes: np.ndarray) -> bool:
    """The stated size is a larger one of the same shape, and the boxes need it."""
    x, y = np.divide(stated, size)
    return bool(x > 1.05 and abs(x - y) < 0.02 * x and (boxes[:, 2:] > np.add(size, 2)).any())


def _fault(box: np.ndarray, kept: bool) -> tuple[str, str]:
    if kept:
        return 'clipped', 'partly outside the image; clipped'
    if (box[2:] < box[:2]).any():
        return 'inverted', 'xmax is under xmin, or ymax under ymin; dropped'
    if (box[2:] == box[:2]).any():
        return 'zero area', 'zero area; dropped'
    return 'outside', 'wholly outside the image; dropped'


def summarise(problems: Iterable[Problem], examples: int = 3) -> list[str]:
    """A count of each kind of problem, with its first few cases."""
    kinds = defaultdict(list)
    for problem in problems:
        kinds[problem.kind].append(problem)
    lines = []
    for kind, cases in kinds.items():
        lines += [f'{kind} ({len(cases)}):', *(f'  {case}' for case in cases[:examples])]
        if len(cases) > examples:
            lines.append(f'  and {len(cases) - examples} more; "mmhybrid data check" lists all')
    return lines


def refuse_errors(problems: Iterable[Problem]) -> None:
    if errors := [problem for problem in problems if problem.severity == 'error']:
        raise InputError('\n'.join(['the data cannot be read rightly.', *summarise(errors, 50)]))
