"""Every mmengine picks its device once, at import, and has no setting for it."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from mmengine.device import utils


@contextmanager
def using_device(device: torch.device) -> Iterator[None]:
    before, utils.DEVICE = utils.DEVICE, device.type
    if device.type == 'cuda' and device.index is not None:
        torch.cuda.set_device(device)
    try:
        yield
    finally:
        utils.DEVICE = before
