"""Classification data kept as a folder for each class, with or without split folders above."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from .annotations.splits import ROLES, resolve_role, seeded_order, split_name
from .errors import InputError
from .images import SUFFIXES, read_header
from .progress import progress, threaded

SHOWN = 10
Classes = dict[str, list[Path]]


@dataclass(frozen=True)
class ClassImages:
    """One split. ``labels`` index ``classes``, which are the same for every split."""

    paths: list[Path]
    labels: list[int]
    classes: tuple[str, ...]
    split: str
    notes: list[str]


def split_each_class(
    names: Sequence[str], labels: Sequence[int], shares: Mapping[str, float], seed: int = 0
) -> dict[str, list[int]]:
    """The indices in each split, with every class divided in the proportions of ``shares``.

    The first split gets at least one image of a class, and leaves one if there are two.
    """
    if not shares or min(shares.values()) <= 0:
        raise InputError(f'the shares of a split must be positive; got {dict(shares)}')
    by_class = defaultdict(list)
    for index, label in enumerate(labels):
        by_class[label].append(index)
    fractions = [part / sum(shares.values()) for part in accumulate(shares.values())]
    splits: dict[str, list[int]] = {name: [] for name in shares}
    for members in by_class.values():
        order = seeded_order(members, [names[index] for index in members], seed)
        cuts = [max(1, min(round(part * len(order)), len(order) - 1)) for part in fractions[:-1]]
        for name, start, stop in zip(shares, [0, *cuts], [*cuts, len(order)]):
            splits[name] += order[start:stop]
    return {name: sorted(indices) for name, indices in splits.items()}


def _look(folder: Path) -> tuple[list[Path], list[Path]]:
    """The folders and images directly inside, without hidden ones."""
    try:
        entries = sorted(p for p in folder.iterdir() if not p.name.startswith(('.', '__MACOSX')))
    except OSError as error:
        raise InputError(f'{folder} cannot be read as a folder: {error.strerror}') from error
    folders = dict.fromkeys(path for path in entries if path.is_dir())
    return [*folders], [p for p in entries if p not in folders and p.suffix.lower() in SUFFIXES]


def _images_under(folder: Path) -> list[Path]:
    folders, images = _look(folder)
    # A link inside a class may lead back up.
    return images + [p for inner in folders if not inner.is_symlink() for p in _images_under(inner)]


def _read_classes(folder: Path, notes: list[str]) -> Classes:
    folders, loose = _look(folder)
    if loose:
        notes.append(f'{len(loose)} images lie directly in {folder}, in no class, and are left out')
    return {inner.name: _images_under(inner) for inner in folders}


def _read_splits(root: Path, notes: list[str]) -> dict[str, Classes]:
    folders, images = _look(root)
    if not folders:
        found = f'{len(images)} images and no folders' if images else 'nothing'
        raise InputError(f'{root} holds {found}; expected a folder of images for each class')
    splits: dict[str, Classes] = {}
    others = []
    for folder in folders:
        # A class may be called "train". It holds images, where a split holds folders.
        inner, images = _look(folder)
        holds_classes = len(inner) > len(images)
        if not holds_classes or not (name := split_name(folder.name)):
            if holds_classes and len(folders) == 1:  # An archive's one top folder.
                return _read_splits(folder, notes)
            others.append(folder.name)
        elif name in splits:
            raise InputError(f'{root} has two folders for the split "{name}"')
        else:
            splits[name] = _read_classes(folder, notes)
    if splits and others:
        notes.append(f'not a split with a folder for each class, so left out: {", ".join(others)}')
    return splits or {'train': _read_classes(root, notes)}


def _complete(splits: dict[str, Classes], notes: list[str]) -> None:
    """Make sure of a split to score and one to train on, where there is anything to train on."""
    if 'trainval' in splits and 'test' not in splits:
        splits.setdefault('train', splits.pop('trainval'))
    if splits.keys() != {'train'}:
        return
    pool = splits['train']
    splits.update(train={}, val={})
    for name, paths in pool.items():
        parts = split_each_class([p.name for p in paths], [0] * len(paths), dict(train=4, val=1))
        for split, indices in parts.items():
            splits[split][name] = [paths[index] for index in indices]
    held, total = (sum(map(len, classes.values())) for classes in (splits['val'], pool))
    notes.append(
        f'no test or val split was found, so {held} of {total} images are held out as "val", '
        'always the same ones'
    )


def _image_problem(path: Path) -> str | None:
    try:
        read_header(path)
    except InputError as error:
        return f'{path}: {error}'
    return None


def read_class_folders(root: str | Path, split: str, *, check: bool = True) -> ClassImages:
    """Read ``root/<class>/...`` or ``root/<split>/<class>/...``.

    Args:
        split: A split's name, one of :data:`ROLES`, or ``'all'``.
        check: Whether to look into each image of the split too.

    Raises:
        InputError: One, which lists the problems.
    """
    root = Path(root).expanduser()
    notes: list[str] = []
    splits = _read_splits(root, notes)
    _complete(splits, [] if split == 'all' else notes)
    first = next(name for name in ('trainval', 'train', 'val', 'test') if name in splits)
    classes = tuple(splits[first])
    name = resolve_role(split, splits) if split in ROLES else split_name(split) or split
    if name != 'all' and name not in splits:
        raise InputError(f'{root} has no "{name}" split, only {", ".join(splits)}')

    problems = [
        f'the class "{c}" has no images in {first}' for c in classes if not splits[first][c]
    ]
    index = {class_name: label for label, class_name in enumerate(classes)}
    labels: dict[Path, int] = {}
    for part in splits if name == 'all' else [name]:
        for class_name, paths in splits[part].items():
            if class_name in index:
                labels.update(dict.fromkeys(paths, index[class_name]))
            elif paths:
                problems.append(
                    f'{part} has {len(paths)} images of "{class_name}", but the classes in {first} '
                    f'are {", ".join(classes[:SHOWN])}{", ..." * (len(classes) > SHOWN)}'
                )
    if not labels:
        problems.append(f'there are no images in {name}')
    if check:
        checks = progress(threaded(_image_problem, labels), 'Checking images', total=len(labels))
        problems += filter(None, checks)
    if problems:
        more = [f'and {len(problems) - SHOWN} more'] if len(problems) > SHOWN else []
        raise InputError('\n  '.join([f'{root} cannot be used:', *problems[:SHOWN], *more]))

    if absent := sorted(set(range(len(classes))) - set(labels.values())):
        notes.append(f'{name} has no images of {", ".join(classes[i] for i in absent)}')
    alike = defaultdict(list)
    for class_name in classes:
        alike[class_name.strip().casefold()].append(f'"{class_name}"')
    notes += [f'{" and ".join(c)} are separate classes' for c in alike.values() if len(c) > 1]
    return ClassImages(list(labels), list(labels.values()), classes, name, notes)
