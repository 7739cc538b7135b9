"""A detection data set on disk: its format, its splits and its records."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path

from ..errors import InputError
from ..files import read_bytes
from ..images import MAX_BYTES
from ..progress import progress
from . import coco, voc, yolo
from .classes import class_counts, found_classes
from .found import Found
from .records import Item, Problem, Record, error, note, read_record, summarise
from .splits import Splits, resolve_role, split_name
from .tree import Tree

_opened: ContextVar[dict[Path, 'DataFolder']] = ContextVar('opened')


def _find_labels(tree: Tree) -> Found:
    problems: list[Problem] = []
    for reader in (voc, coco, yolo):
        found = reader.find(tree)
        if any(item.image for item in found.items):
            if problems:  # A broken label file of another format may be the one that was meant.
                found.problems += [note('passed over', p.file, '', p.message) for p in problems]
            return found
        problems += found.problems
        problems += [error(i.source or '', 'image', f'no image {i.wanted}') for i in found.items]
    message = (
        f'{tree.root} holds {len(tree.images)} images, and none has usable labels in '
        'Pascal VOC XML, COCO JSON or YOLO text.'
    )
    raise InputError('\n'.join([message, *summarise(problems)]))


def _digest(image: Path) -> bytes | Path:
    try:
        return hashlib.sha256(read_bytes(image, MAX_BYTES)).digest()
    except InputError:  # Reported where the image is read.
        return image


class DataFolder:
    """Finds the labels and splits under ``root``, and reads each label file at most once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        tree = Tree(root)
        found = _find_labels(tree)
        self.format, self.declared_classes = found.format, found.classes
        splits = Splits(tree, found.items)
        self.splits = splits.members
        self._items = found.items
        self._split_problems = splits.problems
        self._problems = found.problems
        labelled = {item.image for item in found.items}
        splits.problems['all'] += [
            note('unlabelled', image, '', 'no label file; left out')
            for image in tree.images
            if image not in labelled
        ]
        if self.format != 'COCO':
            self._problems += self._doubly_labelled()
        self._read: dict[Item, tuple[Record | None, list[Problem]]] = {}

    def _doubly_labelled(self) -> Iterator[Problem]:
        first: dict[Path, Item] = {}
        for item in self._items:
            if item.image and (other := first.setdefault(item.image, item)) is not item:
                message = f'labels {item.image.name}, as {other.source} does'
                yield error(item.source or item.image, 'image', message, 'ambiguous')

    def resolve(self, split: str) -> str:
        """The split that a name or a role (training, validation, testing) stands for."""
        name = resolve_role(split, self.splits)
        if name != 'all' and name not in self.splits:
            raise InputError(
                f'{self.root} has no {name!r} split; it has {", ".join([*self.splits, "all"])}'
            )
        return name

    def read(self, split: str) -> tuple[list[Record], list[Problem]]:
        """A split's readable records and all its problems. ``all`` is every labelled image."""
        name = self.resolve(split)
        items = self._items if name == 'all' else self.splits[name]
        listed = self._split_problems.values() if name == 'all' else [self._split_problems[name]]
        problems = [*self._problems, *dict.fromkeys(p for group in listed for p in group)]
        records = []
        for item in progress(items, f'Reading {name}', unit=' images'):
            if item not in self._read:
                self._read[item] = read_record(item)
            record, found = self._read[item]
            problems += found
            if record:
                records.append(record)
        problems += self._systematic(records, problems)
        if name in ('all', resolve_role('training', self.splits)):
            problems += self._leaks
        return records, problems

    @cached_property
    def _leaks(self) -> list[Problem]:
        """Training images that the test split has too, under the same name or another."""
        names = (resolve_role(role, self.splits) for role in ('training', 'testing'))
        training, testing = (
            [
                item.image
                for item in self.splits.get(name, ())
                if item.image and item.image.is_file()
            ]
            for name in names
        )
        by_size = defaultdict(list)
        for image in testing:
            by_size[image.stat().st_size].append(image)
        suspects = [image for image in training if image.stat().st_size in by_size]
        sizes = {image.stat().st_size for image in suspects}
        tested = {_digest(image): image for size in sizes for image in by_size[size]}
        return [
            note('in two splits', image, '', f'is in the test split too, as {twin}')
            for image in suspects
            if (twin := tested.get(_digest(image)))
        ]

    def classes(self) -> tuple[str, ...]:
        """The classes of all splits together."""
        records = [record for name in self.splits for record in self.read(name)[0]]
        return found_classes(class_counts(dict.fromkeys(records)), self.declared_classes)

    def _systematic(self, records: list[Record], problems: list[Problem]) -> list[Problem]:
        """A fault in many boxes means that the others are wrong too, only less visibly."""
        inverted = Counter(problem.kind for problem in problems)['inverted']
        total = inverted + sum(len(record.names) for record in records)
        if inverted <= total / 10 or inverted < min(3, total / 2):  # A slip or two are dropped.
            return []
        message = (
            f'{inverted} of {total} boxes have xmax under xmin or ymax under ymin; '
            'it looks as if width and height are stored as xmax and ymax'
        )
        return [error(self.root, 'box', message, 'wrong box layout')]


def _choose_set(root: Path, subset: str | None) -> Path:
    """A VOCdevkit may hold several years, each with splits of its own."""
    sets = sorted(path.parent for path in root.glob('*/ImageSets'))
    if subset is not None and root / subset in sets:
        return root / subset
    if subset is not None:
        raise InputError(f'{root} has no data set {subset}')
    if len(sets) < 2:
        return root
    if subset is None and root / 'VOC2007' in sets:
        return root / 'VOC2007'
    if not all(split_name(path.name) for path in sets):
        names = ', '.join(path.name for path in sets)
        raise InputError(f'{root} holds several data sets ({names}); point at one of them')
    return root


def open_folder(root: str | Path, subset: str | None = None) -> DataFolder:
    path = Path(root).expanduser().absolute()
    if not path.is_dir():
        hint = ' "mmhybrid data voc2007" downloads VOC2007.' if 'VOCdevkit' in path.parts else ''
        raise InputError(f'the data folder {root} does not exist.{hint}')
    path = _choose_set(path, subset)
    opened = _opened.get({})
    if path not in opened:
        opened[path] = DataFolder(path)
    return opened[path]


@contextmanager
def reading_once() -> Iterator[None]:
    """Inside, a folder that is opened again is not read again."""
    token = _opened.set(_opened.get({}))
    try:
        yield
    finally:
        _opened.reset(token)
