"""Building a model from the description in a checkpoint, which is data and is not trusted."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

from mmengine import ConfigDict, DefaultScope
from mmengine.model import revert_sync_batchnorm
from torch import nn

from mmhybrid.core.errors import InputError
from mmhybrid.core.files import about
from mmhybrid.engine import model_file, settings, transfer
from mmhybrid.registry import MODELS

_SCOPES = ('mmhybrid', 'mmdet', 'mmpretrain')
_OPS = ('nms', 'soft_nms', 'RoIAlign', 'RoIPool')  # Named as types, though in no registry.
# Options that fetch or open other files, or that only training needs.
_DROPPED = re.compile(r'init_cfg|pretrained|batch_augments|backend_args|file_client_args')
# Registered types that download a model, execute a config file or evaluate a string.
_REFUSED = re.compile(r'timm|huggingface|bert|clip|glip|grounding|detic|distill|\bLAD$|/', re.I)
_HOST_PARTS = re.compile(r'\.(multimodal|selfsup|peft|mot|vis|track(ers|ing)|language_models)\.')


def _check_type(name: Any, scope: str, kinds: tuple[str, ...]) -> None:
    if name in _OPS:
        return
    prefix, _, bare = str(name).rpartition('.')
    if isinstance(name, str) and (prefix or scope) in _SCOPES and not _REFUSED.search(name):
        for kind in kinds:
            registry = getattr(import_module(f'{prefix or scope}.registry'), kind, None)
            while registry is not None:
                registry.import_from_location()
                found = registry.module_dict.get(bare)
                if found is not None and not _HOST_PARTS.search(found.__module__):
                    return
                registry = registry.parent
    raise InputError(f'refused: {name!r} is not a registered type that a model file may use')


def sanitised(config: Any, scope: str, kinds: tuple[str, ...]) -> Any:
    """A copy without the options that reach outside, in which every ``type`` is registered."""
    if isinstance(config, list | tuple):
        return type(config)(sanitised(item, scope, kinds) for item in config)
    if not isinstance(config, dict):
        return config
    scope = config.get('_scope_') or scope
    if scope not in _SCOPES:
        raise InputError(f'refused: the scope {scope!r} is not one of {", ".join(_SCOPES)}')
    if 'type' in config:
        _check_type(config['type'], scope, kinds)
    kept = {key: value for key, value in config.items() if not _DROPPED.fullmatch(key)}
    if 'train_cfg' in kept:  # Some detectors insist on the argument.
        kept['train_cfg'] = None
    return ConfigDict({key: sanitised(value, scope, kinds) for key, value in kept.items()})


def build_model(description: dict[str, Any]) -> nn.Module:
    scope = description['scope']
    config = sanitised(description['model'], scope, ('MODELS', 'TASK_UTILS'))
    with DefaultScope.overwrite_default_scope(scope):
        try:
            model = revert_sync_batchnorm(MODELS.build(config))
        except (TypeError, KeyError, AssertionError) as error:
            raise InputError(f'the model cannot be built: {error}') from error
    model.train(False)
    return model


def _with_config(path: Path, config: str | Path) -> tuple[nn.Module, dict[str, Any]]:
    checkpoint = model_file.read_checkpoint(path)
    if not (classes := model_file.classes_of(checkpoint)):
        raise InputError(f'{path} does not name its classes')
    cfg = settings.load_config(config)
    settings.set_classes(cfg, classes)
    description = model_file.model_config(cfg, classes)
    model = build_model(description)
    transfer.check_same_model(model, checkpoint, classes, str(path))
    model.load_state_dict(checkpoint['state_dict'], strict=False)
    return model, description


def load_model(path: Path, config: str | Path | None = None) -> tuple[nn.Module, dict[str, Any]]:
    """A checkpoint's model and its description. One from a stock runner needs its ``config``."""
    if config is not None:
        return _with_config(path, config)
    checkpoint = model_file.read_checkpoint(path)
    with about(path):
        if (description := model_file.description(checkpoint)) is None:
            raise InputError(
                'it was not written by mmhybrid, so it does not say which model it is for; '
                'give its config with --config'
            )
        model = build_model(description)
        try:
            model.load_state_dict(checkpoint['state_dict'])
        except RuntimeError as error:
            raise InputError('its weights do not fit its own description') from error
    return model, description
