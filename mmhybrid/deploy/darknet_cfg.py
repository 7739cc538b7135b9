"""Darknet's .cfg text for YOLOv3-Tiny, written and read."""

from dataclasses import dataclass
from typing import Any

from mmhybrid.core.errors import InputError

Anchors = list[list[tuple[float, float]]]  # Fine level first.
Section = tuple[str, dict[str, Any]]
PUBLIC_ANCHORS = ((10, 14), (23, 27), (37, 58), (81, 82), (135, 169), (344, 319))
_SHAPING = (
    'filters',
    'size',
    'stride',
    'activation',
    'batch_normalize',
    'layers',
    'from',
    'groups',
)


@dataclass(frozen=True)
class Spec:
    """All that may differ between two YOLOv3-Tiny networks that darknet can express."""

    classes: int
    anchors: Anchors
    size: tuple[int, int] = (416, 416)
    scale_xy: float = 1.0
    fusion: str = 'cat'


def _conv(filters: int, size: int) -> Section:
    options = dict(filters=filters, size=size, stride=1, pad=1, activation='leaky')
    return 'convolutional', dict(batch_normalize=1, **options)


def _output(spec: Spec, level: int) -> list[Section]:
    anchors = [anchor for anchors in spec.anchors for anchor in anchors]
    first, count = level * len(spec.anchors[0]), len(spec.anchors[level])
    linear = dict(filters=count * (5 + spec.classes), size=1, stride=1, pad=1, activation='linear')
    yolo = dict(
        mask=','.join(map(str, range(first, first + count))),
        anchors=', '.join(f'{width:g},{height:g}' for width, height in anchors),
        classes=spec.classes,
        num=len(anchors),
        jitter=0.3,
        ignore_thresh=0.7,
        truth_thresh=1,
    )
    if spec.scale_xy != 1:
        yolo['scale_x_y'] = spec.scale_xy
    return [('convolutional', linear), ('yolo', yolo)]


def _layers(spec: Spec) -> list[Section]:
    layers = []
    for filters in (16, 32, 64, 128, 256, 512):
        layers += [_conv(filters, 3), ('maxpool', dict(size=2, stride=1 if filters == 512 else 2))]
    layers += [_conv(1024, 3), _conv(256, 1), _conv(512, 3), *_output(spec, 1)]
    adds = spec.fusion == 'add'
    layers += [('route', dict(layers=-4)), _conv(256 if adds else 128, 1)]
    layers.append(('upsample', dict(stride=2)))
    shortcut = {'from': -12, 'activation': 'linear'}
    layers.append(('shortcut', shortcut) if adds else ('route', dict(layers='-1,8')))
    return [*layers, _conv(256, 3), *_output(spec, 0)]


def write(spec: Spec) -> str:
    net = dict(batch=1, subdivisions=1, width=spec.size[0], height=spec.size[1], channels=3)
    return '\n'.join(
        f'[{name}]\n' + ''.join(f'{key}={value}\n' for key, value in options.items())
        for name, options in [('net', net), *_layers(spec)]
    )


def _sections(text: str) -> list[Section]:
    sections: list[Section] = []
    for line in text.lower().splitlines():
        line = ''.join(line.partition('#')[0].partition(';')[0].split())
        if line.startswith('['):
            sections.append((line.strip('[]'), {}))
        elif line and sections:
            key, _, value = line.partition('=')
            sections[-1][1].setdefault(key, value)
    return sections


def _shape(index: int, section: Section) -> tuple[str, dict[str, Any]]:
    """What decides a layer's arithmetic, with defaults left out and references made absolute."""
    name, options = section
    defaults = {('batch_normalize', '0'), ('groups', '1'), ('stride', '1')}
    shape: dict[str, Any] = {key: str(options[key]) for key in _SHAPING if key in options}
    shape = {key: value for key, value in shape.items() if (key, value) not in defaults}
    for key in shape.keys() & {'layers', 'from'}:
        shape[key] = [int(layer) % index for layer in shape[key].split(',')]
    return name, shape


def read(text: str) -> Spec:
    try:
        (_, net), *layers = _sections(text)
        heads = [options for name, options in reversed(layers) if name == 'yolo']
        anchors = []
        for head in heads:
            sides = [float(side) for side in head['anchors'].strip(',').split(',')]
            pairs = list(zip(sides[::2], sides[1::2]))
            anchors.append([pairs[int(index)] for index in head['mask'].split(',')])
        (classes,) = {int(head['classes']) for head in heads}
        (scale_xy,) = {float(head.get('scale_x_y', 1)) for head in heads}
        fusion = 'add' if any(name == 'shortcut' for name, _ in layers) else 'cat'
        spec = Spec(classes, anchors, (int(net['width']), int(net['height'])), scale_xy, fusion)
        found = [_shape(*layer) for layer in enumerate(layers)]
        expected = [_shape(*layer) for layer in enumerate(_layers(spec))]
    except (ValueError, KeyError, IndexError, ZeroDivisionError) as error:
        raise InputError('not the darknet cfg of a YOLOv3-Tiny') from error
    for index, (have, want) in enumerate(zip([*found, None], [*expected, None])):
        if have != want:
            raise InputError(f'not a YOLOv3-Tiny: layer {index} is {have}, and should be {want}')
    if net.get('channels', '3') != '3' or any(h.get('new_coords', '0') != '0' for h in heads):
        raise InputError('only channels=3 and new_coords=0 are supported')
    return spec
