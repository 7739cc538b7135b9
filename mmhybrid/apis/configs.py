"""Pointing a config at a user's data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine import Config, ConfigDict

from mmhybrid.core import annotations
from mmhybrid.core.errors import InputError
from mmhybrid.engine import settings

DATASET = 'mmhybrid.DetectionDataset'


def apply_options(cfg: Config, options: Mapping[str, Any] | None) -> None:
    try:
        cfg.merge_from_dict(dict(options or {}))
    except (TypeError, KeyError) as error:
        raise InputError(f'the config options do not fit the config: {error}') from error


def use_data(cfg: Config, data: str | Path) -> None:
    """Set the paths, the classes and the head's size from a folder."""
    if cfg.get('default_scope') == 'mmpretrain':
        from .classifier_data import use_class_folders

        use_class_folders(cfg, data)
        return
    if any(part.get('with_mask') or part.get('with_seg') for part in settings.dicts_in(dict(cfg))):
        raise InputError('this config needs masks, and --data gives boxes only')
    folder = annotations.open_folder(data)
    classes = folder.classes()
    annotations.refuse_errors(p for name in folder.splits for p in folder.read(name)[1])
    if not classes:
        raise InputError(f'{data} has no labelled objects')
    for role, dataset in settings.datasets(cfg):
        listed = (dataset.get('metainfo') or {}).get('classes') or ()
        classes = tuple(listed) if set(listed) == set(classes) else classes  # Keep their order.
        if dataset.type != DATASET:
            _replace_stock_dataset(cfg, role, dataset)
        dataset.data_root = str(Path(data).expanduser().absolute())
    settings.set_classes(cfg, classes)


def _replace_stock_dataset(cfg: Config, role: str, dataset: ConfigDict) -> None:
    loader = {role: name for name, role in settings.LOADERS.items()}[role]
    for wrapper in settings.dicts_in(cfg[loader].dataset):
        if 'datasets' in wrapper:
            wrapper.datasets = wrapper.datasets[:1]
    pipeline = dataset.get('pipeline', [])
    dataset.clear()
    dataset.update(type=DATASET, split=role, pipeline=pipeline, test_mode=role != 'training')
    if role != 'training':
        if not any(step['type'].endswith('LoadAnnotations') for step in pipeline):
            dataset.pipeline.insert(-1, ConfigDict(type='LoadAnnotations', with_bbox=True))
        cfg[loader.replace('dataloader', 'evaluator')] = dict(type='mmhybrid.VOCMetric')
    # It names a metric that is gone, and validation may now be the test split.
    (cfg.get('default_hooks', {}).get('checkpoint') or {}).pop('save_best', None)
