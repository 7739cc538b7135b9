"""Every mmengine accepts only its own list of packages in a ``package::path`` base.

It also stamps the package's scope on all that is inherited. Under our scope a bare ``Resize`` in a
user's child config would silently be mmcv's and not MMDetection's. So ``mmhybrid::path`` resolves
to a plain file, and the config's ``default_scope`` decides, as with a relative base.
"""

from pathlib import Path
from types import ModuleType

PREFIX = 'mmhybrid::'
CONFIGS = Path(__file__).parents[1] / '.mim' / 'configs'


def patch(module: ModuleType) -> None:
    from mmengine.config.utils import MODULE2PACKAGE

    MODULE2PACKAGE['mmhybrid'] = 'mmhybrid'
    stock = module.Config._get_cfg_path

    def get_cfg_path(cfg_path: str, filename: str) -> tuple[str, str | None]:
        if cfg_path.startswith(PREFIX):
            return str(CONFIGS / cfg_path.removeprefix(PREFIX)), None
        return stock(cfg_path, filename)

    module.Config._get_cfg_path = staticmethod(get_cfg_path)
