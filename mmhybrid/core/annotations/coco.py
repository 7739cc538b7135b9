"""COCO JSON. A crowd is treated as a difficult object."""

import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import MB, about, read_bytes
from .found import Found
from .records import Labels, Object, clean_name, error, flag, number
from .tree import Tree

MAX_BYTES = 1024 * MB
_OTHER_TASKS = ('captions_', 'person_keypoints_', 'panoptic_', 'stuff_', 'image_info_')


def _key(value: Any) -> str:
    """Tools write the id 7 as 7, 7.0 or "7"."""
    return str(value).strip().removesuffix('.0')


def _parse(path: Path, image: dict, annotations: list[dict], names: dict[str, str]) -> Labels:
    labels = Labels()
    if image.get('width') and image.get('height'):
        with about(f'size of image {image["id"]}'):
            labels.size = number(image['width']), number(image['height'])
    for annotation in annotations:
        field = f'annotation {annotation.get("id")} of {image["file_name"]}'
        category, bbox = _key(annotation.get('category_id')), annotation.get('bbox')
        try:
            if category not in names:
                raise InputError(f'category_id: {category} is not among the categories')
            with about('bbox'):
                if not isinstance(bbox, list) or len(bbox) != 4:
                    raise InputError('expected [x, y, width, height]')
                x, y, width, height = map(number, bbox)
            hard = any(flag(annotation.get(key)) for key in ('iscrowd', 'ignore', 'difficult'))
            box = x, y, x + width, y + height
            labels.objects.append(Object(field, names[category], box, hard))
        except InputError as cause:
            labels.problems.append(error(path, field, cause))
    return labels


def _add_file(found: Found, tree: Tree, path: Path, content: dict) -> None:
    categories = content['categories']
    names = {_key(category['id']): clean_name(category['name']) for category in categories}
    images = {_key(image['id']): image for image in content['images']}
    if len(images) < len(content['images']) or len(names) < len(categories):
        raise InputError('two images or two categories share an id')
    if not all(names.values()):
        raise InputError('categories: one has no name')
    by_image = defaultdict(list)
    for annotation in content['annotations']:
        by_image[_key(annotation['image_id'])].append(annotation)
    for key in sorted(by_image.keys() - images.keys()):
        found.problems.append(error(path, 'image_id', f'{key} is not among the images'))
    for key, image in images.items():
        name = str(image['file_name'])
        parse = partial(_parse, path, image, by_image[key], names)
        found.add(tree.images_for(name, path), path, parse, name)
    # Roboflow lists the classes' parent as a category that nothing uses.
    used = {_key(annotation.get('category_id')) for annotation in content['annotations']}
    parents = {clean_name(c.get('supercategory')) for c in categories if _key(c['id']) in used}
    classes = [name for key, name in names.items() if key in used or name not in parents]
    found.classes = tuple(dict.fromkeys([*found.classes, *classes]))


def find(tree: Tree) -> Found:
    found = Found('COCO')
    for path in tree.by_suffix['.json']:
        if path.name.startswith(_OTHER_TASKS):
            continue
        try:
            content = json.loads(read_bytes(path, MAX_BYTES))
            if isinstance(content, dict) and {'images', 'annotations'} <= content.keys():
                _add_file(found, tree, path, content)
        except InputError as cause:
            found.problems.append(error(path, '', cause))
        except (ValueError, RecursionError) as cause:
            found.problems.append(error(path, '', f'broken JSON, or not UTF-8: {cause}'))
        except KeyError as cause:
            found.problems.append(error(path, cause.args[0], 'missing'))
        except (TypeError, AttributeError):
            message = 'images, annotations and categories must be lists of objects'
            found.problems.append(error(path, '', message))
    return found
