"""Reading a config, and changing a setting that it holds in several places."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from mmengine import Config

from mmhybrid import compat
from mmhybrid.core.errors import InputError
from mmhybrid.core.zoo import find_config

LOADERS = dict(train_dataloader='training', val_dataloader='validation', test_dataloader='testing')


def load_config(config: str | Path | Config) -> Config:
    """A copy of a config, or the one at a path or under a zoo name."""
    if isinstance(config, Config):
        return deepcopy(config)
    compat.install()
    path = find_config(config)
    try:
        cfg = Config.fromfile(path)
    except Exception as error:  # A config is a program, and can raise anything.
        raise InputError(f'{config} cannot be read: {type(error).__name__}: {error}') from error
    if 'model' not in cfg:
        raise InputError(f'{config} defines no model')
    return cfg


def innermost(dataset: Any) -> Any:
    """The config of the data set inside wrappers such as RepeatDataset and ConcatDataset."""
    while 'dataset' in dataset or 'datasets' in dataset:
        dataset = dataset.get('dataset') or dataset['datasets'][0]
    return dataset


def datasets(cfg: Config) -> Iterator[tuple[str, Any]]:
    """The role and the innermost config of each data set."""
    for name, role in LOADERS.items():
        if cfg.get(name):
            yield role, innermost(cfg[name].dataset)


def dicts_in(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from dicts_in(item)


def set_classes(cfg: Config, classes: Sequence[str]) -> None:
    for _, dataset in datasets(cfg):
        dataset['metainfo'] = dict(classes=tuple(classes))
    for part in dicts_in(cfg.model):
        if 'num_classes' in part and 'RPN' not in str(part.get('type')):
            part['num_classes'] = len(classes)


def input_size(cfg: Config) -> tuple[int, int]:
    size = innermost(cfg.train_dataloader.dataset).get('size')
    if size is None or cfg.model.type != 'mmhybrid.YOLODetector':
        raise InputError('this works only on the config of one of our detectors')
    return (size, size) if isinstance(size, int) else tuple(size)


def set_size(cfg: Config, size: tuple[int, int]) -> None:
    """Set a detector's input size (w, h) for training and testing, and scale its anchors."""
    x, y = (new / old for new, old in zip(size, input_size(cfg)))
    head = cfg.model.bbox_head
    head.anchors = [[(round(w * x, 1), round(h * y, 1)) for w, h in a] for a in head.anchors]
    for _, dataset in datasets(cfg):
        if 'size' in dataset:
            dataset.size = size
        for step in dataset.get('pipeline', ()):
            if step['type'].rpartition('.')[2] == 'Resize':
                step.scale = size
