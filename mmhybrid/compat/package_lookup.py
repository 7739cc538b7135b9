"""mmengine 0.10.7 finds packages through ``pkg_resources``, which current setuptools lacks."""

import sys
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType


def is_installed(package: str) -> bool:
    spec = find_spec(package.replace('-', '_'))
    return spec is not None and spec.origin is not None


def get_installed_path(package: str) -> str:
    # MMEngine passes distribution names, a few of which differ from their module's.
    from mmengine.config.utils import MODULE2PACKAGE

    modules = {distribution: module for module, distribution in MODULE2PACKAGE.items()}
    spec = find_spec(modules.get(package, package))
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f'{package} is not installed')
    return str(Path(spec.origin).parent)


def patch(module: ModuleType) -> None:
    if find_spec('pkg_resources') or 'pkg_resources' not in module.is_installed.__code__.co_names:
        return
    # The other modules hold copies when mmengine was imported first.
    for name in (module.__name__, 'mmengine.utils', 'mmengine.config.config', 'mmengine.hub.hub'):
        for function in (is_installed, get_installed_path):
            if hasattr(sys.modules.get(name), function.__name__):
                setattr(sys.modules[name], function.__name__, function)
