"""Writing a short config for a user's own data."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mmhybrid.core import anchors, annotations
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import write_bytes
from mmhybrid.core.zoo import config_paths, find_config
from mmhybrid.data.check import box_sizes
from mmhybrid.engine import settings

_TEMPLATE = """\
_base_ = 'mmhybrid::{base}'

__data = dict(
    data_root={root},
    metainfo=dict(
        classes=(
{classes}
        ),
    ),
)
train_dataloader = dict(dataset=__data)
val_dataloader = dict(dataset=__data)
test_dataloader = dict(dataset=__data)

# Anchors fitted at {width} x {height} pixels. They cover {coverage:.1%} of the training boxes.
model = dict(
    bbox_head=dict(
        num_classes={count},
        anchors={anchors},
    ),
)
train_cfg = dict(max_epochs={epochs})
"""


def _literal(text: str) -> str:
    """MMEngine expands double braces anywhere in a config's text, even inside a string."""
    return repr(text).replace('{', r'\x7b')


def _class_lines(classes: Sequence[str]) -> str:
    return textwrap.indent('\n'.join(f'{_literal(name)},' for name in classes), ' ' * 12)


def new_config(data: str | Path, output: Path, base: str = 'yolov3-tiny_b-cat_voc07') -> list[str]:
    """Write a config that inherits from the zoo's ``base``. Return notes on the data."""
    if output.suffix != '.py':
        raise InputError(f"{output}: a config's name ends in .py")
    if output.exists():
        raise InputError(f'{output} exists; remove it or choose another name')
    if (path := find_config(base)) not in config_paths().values():
        raise InputError(f'{base} is not in the zoo')
    cfg = settings.load_config(path)
    size, head = settings.input_size(cfg), cfg.model.bbox_head
    folder = annotations.open_folder(data)
    annotations.refuse_errors(p for name in folder.splits for p in folder.read(name)[1])
    records, problems = folder.read('training')
    if not len(sizes := box_sizes(records, size)):
        raise InputError(f'{data} has no labelled objects to train on')
    fitted = anchors.fit_anchors(sizes, len(head.anchors), len(head.anchors[0]))
    classes = folder.classes()
    text = _TEMPLATE.format(
        base=f'{path.parent.name}/{path.name}',
        root=_literal(str(folder.root)),
        classes=_class_lines(classes),
        count=len(classes),
        anchors=[list(map(tuple, level)) for level in fitted],
        width=size[0],
        height=size[1],
        coverage=anchors.coverage(sizes, np.array(fitted)),
        epochs=cfg.train_cfg.max_epochs,
    )
    write_bytes(output, text.encode())
    return annotations.summarise(problems)
