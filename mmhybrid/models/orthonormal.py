"""Adds BSConv-S's orthonormal loss to the losses of whichever model holds such a layer.

A backbone has no way to return a loss, and a stock classifier or detector asks it for none. So when
a part with a subspace is assigned to an MMEngine model, that model gets a forward hook. The hook
runs inside ``forward``, which is where DistributedDataParallel and the log both look.
"""

from typing import Any

import torch
from mmengine.model import BaseModel
from torch import nn
from torch.nn.modules.module import register_module_module_registration_hook

from mmhybrid.layers.bsconv import Subspace


def _add_loss(model: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any], output: Any) -> Any:
    mode = args[2] if len(args) > 2 else kwargs.get('mode')
    if mode != 'loss':
        return output
    losses = [
        layer.orthonormal_loss()
        for layer in model.modules()
        if isinstance(layer, Subspace) and layer.loss_weight and layer.basis.weight.requires_grad
    ]
    if not losses:
        return output
    # A classifier calls its one loss "loss", which would hide the total in the log.
    named = {'loss_cls' if name == 'loss' else name: loss for name, loss in output.items()}
    return {**named, 'loss_orthonormal': torch.stack(losses).sum()}


def _watch(parent: nn.Module, name: str, part: nn.Module | None) -> None:
    if not isinstance(parent, BaseModel) or part is None:
        return
    hooked = _add_loss in parent._forward_hooks.values()
    if not hooked and any(isinstance(layer, Subspace) for layer in part.modules()):
        parent.register_forward_hook(_add_loss, with_kwargs=True)


register_module_module_registration_hook(_watch)
