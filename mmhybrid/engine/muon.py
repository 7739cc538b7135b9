"""Muon (Jordan et al., 2024), which learns more from each step than AdamW in a narrow network."""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor

from mmhybrid.registry import OPTIMIZERS

NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315
MIN_SIDE = 32  # Depthwise kernels, the first layer and SE's squeezes are narrower.


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each of (N, rows, columns) with its singular values moved close to 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    a, b, c = NEWTON_SCHULZ
    x = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


def _is_wide(parameter: Tensor) -> bool:
    return parameter.ndim > 1 and min(len(parameter), parameter[0].numel()) >= MIN_SIDE


@OPTIMIZERS.register_module()
class Muon(torch.optim.AdamW):
    """Wide kernels follow their orthogonalised momentum, and all else follows AdamW.

    Updates are scaled to AdamW's size (Liu et al., 2025), so one rate and one decay serve both.
    ``torch.optim.Muon`` takes no convolutions, and works in bf16, which most CPUs only emulate.
    """

    def __init__(self, params: Any, momentum: float = 0.95, **options: Any) -> None:
        super().__init__(params, **options)
        self.momentum = momentum

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        taken = {}
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for parameter in group['params']:
                if parameter.grad is not None and _is_wide(parameter):
                    by_shape[parameter.shape].append(parameter)
            for kernels in by_shape.values():
                self._update(kernels, group['lr'], group['weight_decay'])
                for kernel in kernels:  # AdamW passes over what has no gradient.
                    taken[kernel], kernel.grad = kernel.grad, None
        super().step()
        for kernel, gradient in taken.items():
            kernel.grad = gradient

    def _update(self, kernels: list[Tensor], rate: float | Tensor, decay: float) -> None:
        for kernel in kernels:
            if not self.state[kernel]:  # AdamW expects a step count when it loads a state.
                self.state[kernel].update(step=torch.zeros(()), exp_avg=torch.zeros_like(kernel))
        gradients: list[Any] = [kernel.grad for kernel in kernels]
        means = [self.state[kernel]['exp_avg'] for kernel in kernels]
        torch._foreach_lerp_(means, gradients, 1 - self.momentum)
        ahead = torch.stack(torch._foreach_lerp(gradients, means, self.momentum))
        updates = orthogonalised(ahead.flatten(2))
        updates = updates.reshape(ahead.shape) * (0.2 * max(updates.shape[1:]) ** 0.5)
        updates = (updates + decay * torch.stack(kernels)) * rate
        torch._foreach_sub_(kernels, list(updates))
