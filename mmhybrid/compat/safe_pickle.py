"""mmengine 0.10.7 cannot load its own checkpoints on torch 2.6 or newer.

They hold its log history and NumPy arrays, which ``weights_only`` loading refuses. The fork then
unpickles freely. We allow those few types, only for as long as a checkpoint is being read.
"""

from collections import defaultdict
from contextlib import AbstractContextManager, nullcontext
from types import ModuleType
from typing import Any


def _history_statistic(owner: Any, name: str) -> Any:
    """Stands in for ``getattr``, by which a log history pickles its four statistics."""
    from pickle import UnpicklingError

    from mmengine.logging import HistoryBuffer

    if owner is not HistoryBuffer or name not in ('min', 'max', 'mean', 'current'):
        raise UnpicklingError(f'attribute {name!r} is not allowed in a checkpoint')
    return getattr(owner, name)


def checkpoint_types() -> AbstractContextManager[Any]:
    """A context in which ``torch.load(weights_only=True)`` reads MMEngine's checkpoints."""
    import numpy as np
    import torch
    from mmengine.config import ConfigDict
    from mmengine.logging import HistoryBuffer

    if torch.__version__ < '2.6':
        return nullcontext()
    allowed: list[Any] = [HistoryBuffer, ConfigDict, defaultdict, np.ndarray, np.dtype]
    allowed += [type(np.dtype(code)) for code in '?bBhilqefd']
    allowed.append((_history_statistic, 'builtins.getattr'))
    for sample in (np.zeros(1), np.float64(0)):
        rebuild: Any = sample.__reduce__()[0]
        for core in ('core', '_core'):  # Files written under NumPy 1 and NumPy 2.
            allowed.append((rebuild, f'numpy.{core}.multiarray.{rebuild.__name__}'))
    # Leaving the context removes its entries, so pass over those that the program added itself.
    present = torch.serialization.get_safe_globals()
    return torch.serialization.safe_globals([item for item in allowed if item not in present])


def patch(module: ModuleType) -> None:
    stock = module.CheckpointLoader.load_checkpoint.__func__

    def load_checkpoint(cls: type, *args: Any, **kwargs: Any) -> Any:
        with checkpoint_types():
            return stock(cls, *args, **kwargs)

    module.CheckpointLoader.load_checkpoint = classmethod(load_checkpoint)
