"""Blueprint separable convolutions and their orthonormal loss (Haase and Amthor)."""

import math

import torch
from torch import Tensor, nn

from mmhybrid.core.errors import InputError

from .common import NormCfg, depthwise, norm


def subspace_width(channels: int, p: float) -> int:
    if not 0 < p <= 1:
        raise InputError(f'the subspace ratio p must be over 0 and at most 1; got {p}')
    return min(channels, max(4, math.ceil(p * channels)))


class Subspace(nn.Module):
    """A low-rank 1x1: to ``p`` of the input's width, BN, to the output's width, BN."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        p: float,
        loss_weight: float,
        norm_cfg: NormCfg = None,
    ) -> None:
        super().__init__()
        width = subspace_width(in_channels, p)
        self.loss_weight = loss_weight
        self.basis = nn.Conv2d(in_channels, width, 1, bias=False)
        self.combine = nn.Sequential(
            norm(width, norm_cfg),
            nn.Conv2d(width, out_channels, 1, bias=False),
            norm(out_channels, norm_cfg),
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.combine(self.basis(x))

    def orthonormal_loss(self) -> Tensor:
        """``loss_weight`` times the Frobenius norm, not squared, of W W^T - I, in fp32."""
        basis = self.basis.weight.flatten(1).float()
        with torch.autocast(basis.device.type, enabled=False):
            error = basis @ basis.T - torch.eye(len(basis), device=basis.device)
        return self.loss_weight * torch.linalg.vector_norm(error)


class BSConvU(nn.Sequential):
    """The unconstrained form: a 1x1, then a depthwise KxK that takes the stride."""

    def __init__(
        self, in_channels: int, out_channels: int, stride: int = 1, *, kernel_size: int = 3
    ) -> None:
        super().__init__(
            nn.Conv2d(in_channels, out_channels, 1, bias=False),
            depthwise(out_channels, kernel_size, stride, bias=False),
        )


class BSConvS(nn.Sequential):
    """The subspace form: a :class:`Subspace`, then a depthwise KxK that takes the stride."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        stride: int = 1,
        *,
        kernel_size: int = 3,
        p: float = 1 / 4,
        loss_weight: float = 0.1,
        norm_cfg: NormCfg = None,
    ) -> None:
        super().__init__(
            Subspace(in_channels, out_channels, p, loss_weight, norm_cfg),
            depthwise(out_channels, kernel_size, stride, bias=False),
        )
