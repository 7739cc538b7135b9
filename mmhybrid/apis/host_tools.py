"""Handing the command line over to a host's own tool."""

import runpy
import sys
from importlib import import_module
from pathlib import Path

from mmengine import Config


def host_tool(host: str, name: str) -> Path:
    """The path of ``train.py`` or ``test.py`` in the installed ``mmdet`` or ``mmpretrain``."""
    return Path(import_module(host).__path__[0], '.mim', 'tools', name)


def run_host_tool(name: str) -> None:
    config = next((argument for argument in sys.argv[1:] if argument.endswith('.py')), None)
    scope = config and Config.fromfile(config).get('default_scope')
    runpy.run_path(
        str(host_tool(scope if scope == 'mmpretrain' else 'mmdet', name)), run_name='__main__'
    )
