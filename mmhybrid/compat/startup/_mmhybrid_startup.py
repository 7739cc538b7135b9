"""Runs at every Python start, from mmhybrid.pth, and waits for mmcv or mmengine to be imported.

MMDetection's test.py imports ``mmcv.ops`` before it reads a config, and a config's ``_base_`` is
resolved before its ``custom_imports``, so nothing inside a config can act early enough.
"""

import sys


class _Watcher:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name in ('mmcv', 'mmengine'):
            try:
                from mmhybrid import compat
            except ImportError:  # An editable install's folder is gone. The hosts still work.
                return
            compat.install()


sys.meta_path.insert(0, _Watcher)
