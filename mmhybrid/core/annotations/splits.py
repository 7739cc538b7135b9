"""Which images are for training, validation and testing."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TypeVar

from ..errors import InputError
from ..files import read_lines
from .records import Item, Problem, error, note
from .tree import Tree, fold, name_parts

T = TypeVar('T')
ROLES = ('training', 'validation', 'testing')
_SPLIT = re.compile(r'(trainval|train|val|test)(?:ing|id|idation)?[\d_-]*(?:data|set)?')


def split_name(text: str) -> str | None:
    """The split that a folder or list is named for: ``Valid`` and ``val2017`` are ``val``."""
    match = _SPLIT.fullmatch(fold(text))
    return match[1] if match else None


def seeded_order(things: Sequence[T], names: Sequence[str], seed: int = 0) -> list[T]:
    """A shuffle that depends on the names alone, not on the machine or a library's version."""
    keys = [hashlib.sha256(f'{seed}/{name}'.encode(errors='replace')).digest() for name in names]
    return [things[index] for index in sorted(range(len(things)), key=keys.__getitem__)]


def resolve_role(split: str, names: Collection[str]) -> str:
    """The name of the split that plays a role. Any other name stands for itself."""
    testing = 'test' if 'test' in names else 'val'
    # Without a test split, val is scored, so training must leave it out.
    training = 'trainval' if 'trainval' in names and 'test' in names else 'train'
    validation = 'val' if 'val' in names and training == 'train' else testing
    return dict(zip(ROLES, (training, validation, testing))).get(split, split)


class Splits:
    """The splits of a folder's items, from list files or else from folder and file names."""

    def __init__(self, tree: Tree, items: list[Item]) -> None:
        self.members: dict[str, list[Item]] = {}
        self.problems: dict[str, list[Problem]] = defaultdict(list)
        self._tree = tree
        sources = {item.source for item in items}
        lists = [
            path
            for path in tree.by_suffix['.txt']
            if split_name(path.stem) and path not in sources
            if not {'layout', 'segmentation', 'action'} & set(tree.folders(path))
        ]
        self._read_lists(lists, items)
        if not self.members:
            for item in items:
                if name := self._split_by_place(item):
                    self.members.setdefault(name, []).append(item)
        placed = {item for members in self.members.values() for item in members}
        rest = [item for item in items if item not in placed]
        if not self.members.keys() & {'train', 'trainval'} and rest:
            self.members['train'] = rest
        elif rest:
            self.problems['all'] += [note('no split', i.path, '', 'in no split') for i in rest]
        self._complete()

    def _read_lists(self, lists: list[Path], items: list[Item]) -> None:
        by_stem: dict[str, list[Item]] = defaultdict(list)
        for item in items if lists else ():
            own_label = item.source is not None and item.source.suffix.lower() != '.json'
            for path in (item.path, item.source) if own_label else (item.path,):
                if path and item not in (same := by_stem[fold(path.stem)]):
                    same.append(item)
        for path in lists:
            name = split_name(path.stem) or ''
            try:
                lines = read_lines(path)
            except InputError as cause:
                self.members.setdefault(name, [])
                self.problems[name].append(error(path, '', cause))
                continue
            listed = dict.fromkeys(self.members.get(name, ()))
            for line in lines:
                *folders, stem = name_parts(line)
                matches = by_stem.get(stem, [])
                if len(matches) > 1:
                    near = {*folders, *self._tree.folders(path), name}
                    shared = [len(near & set(self._tree.folders(i.path))) for i in matches]
                    matches = [i for i, count in zip(matches, shared) if count == max(shared)]
                if len(matches) == 1:
                    listed[matches[0]] = None
                elif not line.startswith('#'):
                    message = 'fits several images' if matches else 'has no label file'
                    self.problems[name].append(error(path, line, message))
            if lines:
                self.members[name] = list(listed)

    def _split_by_place(self, item: Item) -> str | None:
        words = [*self._tree.folders(item.path)]
        if item.source:
            words += self._tree.folders(item.source)
            if item.source.suffix.lower() == '.json':
                words += re.split(r'[\W_]+', item.source.stem)
        return next(filter(None, map(split_name, reversed(words))), None)

    def _complete(self) -> None:
        members = self.members
        if 'test' in members:
            return
        source = 'trainval' if 'trainval' in members else 'train'
        pool = members.get(source, [])
        if 'val' not in members and len(pool) > 1:
            shuffled = seeded_order(pool, [item.path.stem for item in pool])
            members['val'] = shuffled[: max(1, len(pool) // 5)]
            message = (
                f'no test or val split was found, so {len(members["val"])} of {len(pool)} images '
                'are held out as "val", always the same ones'
            )
            for name in ('train', 'val'):
                self.problems[name].append(note('seeded split', self._tree.root, '', message))
            members.pop('train', None)
        if 'train' not in members and pool:
            held_out = set(members.get('val', ()))
            members['train'] = [item for item in pool if item not in held_out]
            self.problems['train'] += self.problems['trainval']
