"""Every mmengine's launchers and DDP wrapper assume a GPU. These are their CPU forms."""

from mmengine.model import MMDistributedDataParallel
from torch import distributed, nn


def join_process_group() -> None:
    """Join the group that torchrun describes in the environment."""
    if not distributed.is_initialized():
        distributed.init_process_group('gloo')


def wrap(model: nn.Module, find_unused_parameters: bool) -> nn.Module:
    return MMDistributedDataParallel(
        module=model, broadcast_buffers=False, find_unused_parameters=find_unused_parameters
    )
