"""mmengine 0.10.7 and mmdet 3.3.0 trip warnings in current torch that no user can act on."""

import warnings
from types import ModuleType

_MESSAGES = (
    r'`torch\.jit\.(script|interface)` is deprecated',
    r'`TorchScript` support for functional optimizers is deprecated',
    r'`torch\.cuda\.amp\.\w+\(args\.\.\.\)` is deprecated',
    r'faster_coco_eval is not installed',  # onedl-mmdetection 3.5, about a metric that few use.
    r'TypedStorage is deprecated',  # torch 2.1, about its own weights_only loader.
    r'torch\.meshgrid: in an upcoming release',
)


def patch_file_client(module: ModuleType) -> None:
    """MMEngine's own checkpoint hook uses FileClient, whose only log lines deprecate itself."""
    vars(module)['print_log'] = lambda *args, **kwargs: None


def silence() -> None:
    for message in _MESSAGES:
        warnings.filterwarnings('ignore', message)
