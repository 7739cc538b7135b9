"""Attention fusion necks and light backbones for MMDetection and MMPreTrain.

The Python API is imported on first use, so that ``import mmhybrid`` costs nothing.
"""

from importlib import import_module
from typing import Any

__version__ = '0.1.0'

_API = {
    'InputError': 'mmhybrid.core.errors',
    'ablate': 'mmhybrid.apis.study',
    'check_data': 'mmhybrid.apis.data',
    'export': 'mmhybrid.apis.exporting',
    'import_darknet': 'mmhybrid.apis.darknet',
    'list_models': 'mmhybrid.core.zoo',
    'load': 'mmhybrid.deploy.predictor',
    'test': 'mmhybrid.apis.scoring',
    'train': 'mmhybrid.apis.training',
}


def __getattr__(name: str) -> Any:
    if name not in _API:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return getattr(import_module(_API[name]), name)


def __dir__() -> list[str]:
    return ['__version__', *_API]
