"""mmengine 0.10.7 and mmdet 3.3.0 trip warnings in current torch that no user can act on."""

import warnings

_MESSAGES = (
    r'`torch\.jit\.(script|interface)` is deprecated',
    r'`TorchScript` support for functional optimizers is deprecated',
    r'`torch\.cuda\.amp\.\w+\(args\.\.\.\)` is deprecated',
    r'torch\.meshgrid: in an upcoming release',
)


def silence() -> None:
    for message in _MESSAGES:
        warnings.filterwarnings('ignore', message)
