"""YOLO text labels: a class number, then a centre and size as fractions of the upright image."""

from functools import partial
from pathlib import Path

import yaml

from ..errors import InputError
from ..files import MB, about, read_lines, read_text
from .found import Found
from .records import Item, Labels, Object, clean_name, error, note, number
from .splits import split_name
from .tree import Tree

MAX_BYTES = 16 * MB
_NAME_FILES = ('classes.txt', 'labels.txt', 'names.txt', '_darknet.labels')


def _object(line: str, field: str, classes: tuple[str, ...]) -> Object:
    label, *values = map(number, line.split())
    if label != int(label) or label < 0 or (classes and label >= len(classes)):
        raise InputError(f'class {label:g} is not in the list of {len(classes)} names')
    if len(values) == 4:
        x, y, width, height = values
        box = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    elif len(values) >= 6 and len(values) % 2 == 0:  # A polygon, from a segmentation export.
        box = min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])
    else:
        raise InputError(f'expected "class x y width height", got {len(values) + 1} values')
    if max(values) > 2:
        raise InputError('the values look like pixels; they must be fractions of the image')
    return Object(field, classes[int(label)] if classes else str(int(label)), box)


def parse(path: Path, classes: tuple[str, ...]) -> Labels:
    labels = Labels(relative=True)
    for index, line in enumerate(read_text(path, MAX_BYTES).splitlines(), 1):
        if line.strip() and not line.lstrip().startswith('#'):
            try:
                labels.objects.append(_object(line, f'line {index}', classes))
            except InputError as cause:
                labels.problems.append(error(path, f'line {index}', cause))
    return labels


def _yaml_names(path: Path) -> list[str]:
    try:  # BaseLoader keeps every value as text: a class may be called "no" or "007".
        content = yaml.load(read_text(path, MB), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as cause:
        raise InputError(f'broken YAML: {cause}') from cause
    names = content.get('names', []) if isinstance(content, dict) else []
    if isinstance(names, dict):
        names = [names.get(str(index)) for index in range(len(names))]
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError('names: expected a list, or a mapping that counts from 0')
    return names


def _class_names(tree: Tree) -> tuple[str, ...]:
    texts = [*tree.by_suffix['.txt'], *tree.by_suffix['.labels']]
    plain = [*tree.by_suffix['.names'], *(p for p in texts if p.name.lower() in _NAME_FILES)]
    structured = [*tree.by_suffix['.yaml'], *tree.by_suffix['.yml']]
    lists = {}
    for path in (*structured, *plain):
        with about(path):
            names = _yaml_names(path) if path in structured else read_lines(path)
        if names:
            lists[path] = tuple(map(clean_name, names))
    # labelImg extends its list as it goes, so one list may be the start of another.
    longest = max(lists.values(), key=len, default=())
    if any(names != longest[: len(names)] for names in lists.values()):
        raise InputError(f'these lists of class names disagree: {", ".join(map(str, lists))}')
    return longest


def find(tree: Tree) -> Found:
    found = Found('YOLO')
    texts = [path for path in tree.by_suffix['.txt'] if path.name.lower() not in _NAME_FILES]
    matches = {path: tree.images_for(path.stem, path) for path in texts}
    label_folders = {path.parent for path, images in matches.items() if images}
    if not label_folders:
        return found
    found.classes = _class_names(tree)
    if not found.classes:
        message = 'no data.yaml, classes.txt or .names file; classes are named by their numbers'
        found.problems.append(note('no class names', tree.root, '', message))
    for path, images in matches.items():
        is_other_text = split_name(path.stem) or path.name.lower().startswith(('readme', 'licen'))
        if images or (path.parent in label_folders and not is_other_text):
            found.add(images, path, partial(parse, path, found.classes), f'{path.stem}.jpg')
    # In this format an image with no objects needs no label file.
    labelled = {item.image for item in found.items}
    image_folders = {image.parent for image in labelled if image}
    for image in tree.images:
        if image not in labelled and image.parent in image_folders:
            found.items.append(Item(image, None, partial(Labels, relative=True)))
            found.problems.append(note('background', image, '', 'no label file; no objects'))
    return found
