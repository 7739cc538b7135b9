"""mmengine 0.10.7 and mmdet 3.3.0 trip warnings in current torch that no user can act on."""

import subprocess
import warnings
from functools import partial
from types import ModuleType, SimpleNamespace

_MESSAGES = (
    r'`torch\.jit\.(script|interface)` is deprecated',
    r'`TorchScript` support for functional optimizers is deprecated',
    r'`torch\.cuda\.amp\.\w+\(args\.\.\.\)` is deprecated',
    r'faster_coco_eval is not installed',  # onedl-mmdetection 3.5, about a metric that few use.
    r'TypedStorage is deprecated',  # torch 2.1, about its own weights_only loader.
    r'`broadcast_buffers` is deprecated',
    r'Setting MKL_NUM_THREADS environment variable',
    r'torch\.meshgrid: in an upcoming release',
)


def patch_file_client(module: ModuleType) -> None:
    """MMEngine's own checkpoint hook uses FileClient, whose only log lines deprecate itself."""
    vars(module)['print_log'] = lambda *args, **kwargs: None


def patch_collect_env(module: ModuleType) -> None:
    """MMEngine asks a shell for the compiler's version, and it complains aloud if there is none."""
    quiet = partial(subprocess.check_output, stderr=subprocess.DEVNULL)
    vars(module)['subprocess'] = SimpleNamespace(**vars(subprocess) | dict(check_output=quiet))


def silence() -> None:
    for message in _MESSAGES:
        warnings.filterwarnings('ignore', message)
