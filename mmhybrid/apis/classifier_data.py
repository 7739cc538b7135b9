"""Points a classifier's config, ours or MMPreTrain's, at a folder for each class."""

from pathlib import Path
from typing import Any

from mmengine import Config
from mmengine.logging import print_log

from mmhybrid.core.class_folders import read_class_folders
from mmhybrid.core.errors import InputError

LOADERS = dict(train_dataloader='training', val_dataloader='validation', test_dataloader='testing')
ARRAY_SIZE = 32  # The side of CIFAR's images.


def _kind(step: dict[str, Any]) -> str:
    return str(step['type']).rpartition('.')[2]


def _resize_outputs(node: Any, count: int) -> int:
    """Set every class count, trim every top-k, and return how many counts there were."""
    if isinstance(node, list | tuple):
        return sum(_resize_outputs(item, count) for item in node)
    if not isinstance(node, dict):
        return 0
    if topk := node.get('topk'):
        wanted = [topk] if isinstance(topk, int) else topk
        node['topk'] = tuple(k for k in wanted if k <= count) or (1,)
    sized = (node.get('num_classes') or 0) > 0  # VGG's -1 means that it has no head of its own.
    if sized:
        node['num_classes'] = count
    return sized + _resize_outputs(list(node.values()), count)


def _point(cfg: Config, dataset: dict[str, Any], source: dict[str, Any]) -> dict[str, Any]:
    if 'dataset' in dataset and _kind(dataset) in ('RepeatDataset', 'ClassBalancedDataset'):
        return dict(dataset, dataset=_point(cfg, dataset['dataset'], source))
    if 'pipeline' not in dataset:
        raise InputError(f'--data cannot replace a {dataset["type"]}, which has no one pipeline')
    steps = list(dataset['pipeline'])
    if 'LoadImageFromFile' not in map(_kind, steps):
        if 'MNIST' in _kind(dataset):
            raise InputError('--data reads colour images, and this config is for grey ones')
        # It was written for small arrays in memory. Files come in any size, and as BGR.
        if _kind(steps[0]) != 'Resize':
            steps.insert(0, dict(type='Resize', scale=(ARRAY_SIZE, ARRAY_SIZE)))
        steps.insert(0, dict(type='LoadImageFromFile'))
        if preprocessor := cfg.model.get('data_preprocessor') or cfg.get('data_preprocessor'):
            preprocessor['to_rgb'] = True
    return dict(source, pipeline=steps)


def use_class_folders(cfg: Config, root: str | Path) -> None:
    """Check ``root``, and set the paths, the classes, the head's size and top-k in ``cfg``."""
    everything = read_class_folders(root, 'all')
    training = read_class_folders(root, 'training', check=False)
    classes = everything.classes
    if len(classes) < 2:
        raise InputError(f'{root} has only the class "{classes[0]}"; a classifier needs two')
    scored = read_class_folders(root, 'testing', check=False)
    for note in dict.fromkeys(training.notes + scored.notes):
        print_log(note, 'current')

    if not _resize_outputs(cfg.model, len(classes)):
        raise InputError('the model has no num_classes to set, so --data cannot size its head')
    others = ('data_preprocessor', 'val_evaluator', 'test_evaluator')
    _resize_outputs([cfg.get(key) for key in others], len(classes))
    for key, role in LOADERS.items():
        if loader := cfg.get(key):
            source = dict(
                type='mmhybrid.ClassFolders',
                data_root=str(Path(root).expanduser().absolute()),
                split=role,
                metainfo=dict(classes=classes),
            )
            cfg[key] = dict(loader, dataset=_point(cfg, loader['dataset'], source))
    checkpoints = cfg.get('default_hooks', {}).get('checkpoint') or {}
    validation = read_class_folders(root, 'validation', check=False)
    if checkpoints.get('save_best') and validation.split == scored.split:
        checkpoints['save_best'] = None  # Nothing is chosen on the split that is scored.
