"""Pascal VOC XML. Its pixels count from 1, so 1 is taken off each coordinate."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from lxml import etree

from ..errors import InputError
from ..files import MB, about, read_bytes
from .found import Found
from .records import Labels, Object, clean_name, error, flag, note, number
from .tree import Tree

MAX_BYTES = 16 * MB


def _parse_xml(path: Path) -> etree._Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(read_bytes(path, MAX_BYTES).lstrip(), parser)
    except etree.XMLSyntaxError as cause:
        raise InputError(f'broken XML: {cause.msg}') from cause
    if next(root.iter(etree.Entity), None) is not None:
        raise InputError('XML entities are not allowed in a label file')
    return root


def _tag(element: etree._Element) -> str:
    return element.tag.rpartition('}')[2].lower()


def _children(element: etree._Element | None) -> dict[str, etree._Element]:
    """Direct children only: a <part> or <attribute> has a name and a box of its own."""
    return {} if element is None else {_tag(child): child for child in reversed(element)}


def _text(children: dict[str, etree._Element], tag: str) -> str:
    return (children[tag].text or '').strip() if tag in children else ''


def _object(element: etree._Element, field: str) -> Object:
    children = _children(element)
    if not (name := clean_name(_text(children, 'name'))):
        raise InputError('<name>: missing')
    if 'bndbox' not in children:
        raise InputError('<bndbox>: missing')
    corners, box = _children(children['bndbox']), []
    for tag in ('xmin', 'ymin', 'xmax', 'ymax'):
        with about(f'<{tag}>'):
            box.append(number(_text(corners, tag)) - 1)
    with about('<difficult>'):
        difficult = flag(_text(children, 'difficult'))
    return Object(field, name, (box[0], box[1], box[2], box[3]), difficult)


def parse(path: Path) -> Labels:
    root = _parse_xml(path)
    if _tag(root) != 'annotation':
        raise InputError(f'the root is <{_tag(root)}>, not the <annotation> of Pascal VOC')
    labels = Labels()
    with suppress(InputError):
        size = _children(_children(root).get('size'))
        labels.size = number(_text(size, 'width')), number(_text(size, 'height'))
    # Some converters wrap the objects in <objects>.
    holders = [root, *(child for child in root if _tag(child) == 'objects')]
    elements = [child for holder in holders for child in holder if _tag(child) == 'object']
    for index, element in enumerate(elements, 1):
        field = f'object {index} (line {element.sourceline})'
        try:
            labels.objects.append(_object(element, field))
        except InputError as cause:
            labels.problems.append(error(path, field, cause))
    return labels


def find(tree: Tree) -> Found:
    found = Found('VOC')
    for path in tree.by_suffix['.xml']:
        # <filename> goes stale when files are renamed, so the XML's own name comes first.
        name = path.stem
        images = tree.images_for(name, path)
        if len(images) != 1:
            with suppress(InputError):  # Reported when the file is parsed.
                root = _parse_xml(path)
                if _tag(root) != 'annotation':
                    message = 'not a Pascal VOC <annotation>; passed over'
                    found.problems.append(note('other XML', path, '', message))
                    continue
                stated = _text(_children(root), 'filename')
                named = tree.images_for(stated, path) if stated else []
                if named and (not images or named[0] in images):
                    images = named
        found.add(images, path, partial(parse, path), f'{name}.jpg')
    return found
