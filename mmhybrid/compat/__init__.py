"""Workarounds for the host libraries, one to a file. Each says which versions need it."""

import sys
from functools import cache


@cache
def install() -> None:
    """Apply each workaround when its host module is imported, or now if it already is."""
    from . import config_bases, mmcv_ops, noise, package_lookup, runner_type, safe_pickle
    from .patcher import patch_on_import

    # Last in line, so that a compiled mmcv._ext is found first.
    sys.meta_path.append(mmcv_ops.FallbackFinder())
    noise.silence()
    patch_on_import(
        {
            'mmengine.utils.package_utils': package_lookup.patch,
            'mmengine.fileio.file_client': noise.patch_file_client,
            'mmengine.utils.dl_utils.collect_env': noise.patch_collect_env,
            'mmengine.config.config': config_bases.patch,
            'mmengine.runner.checkpoint': safe_pickle.patch,
            'mmengine.runner.runner': runner_type.patch,
        }
    )
