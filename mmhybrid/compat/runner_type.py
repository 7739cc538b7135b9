"""In every mmengine, ``Runner.from_cfg`` ignores ``runner_type``; only the tools read it.

Scripts and notebooks call it directly, and our configs need our subclass.
"""

from types import ModuleType
from typing import Any


def patch(module: ModuleType) -> None:
    stock = module.Runner.from_cfg.__func__

    def from_cfg(cls: type, cfg: Any) -> Any:
        if cls is module.Runner and cfg.get('runner_type') == 'mmhybrid.Runner':
            return module.RUNNERS.build(cfg)
        return stock(cls, cfg)

    module.Runner.from_cfg = classmethod(from_cfg)
