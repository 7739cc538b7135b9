"""B2SE: parallel blueprint convolutions under soft attention (Qiu, Kong, Zhang and Zhang)."""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor, nn

from mmhybrid.core.errors import InputError

from .bsconv import Subspace, subspace_width
from .common import NormCfg, depthwise, global_average, norm


def _low_rank(in_channels: int, out_channels: int, p: float, bias: bool) -> nn.Sequential:
    rank = subspace_width(in_channels, p)
    return nn.Sequential(
        nn.Conv2d(in_channels, rank, 1, bias=False), nn.Conv2d(rank, out_channels, 1, bias=bias)
    )


class BranchSelection(nn.Module):
    """Equations 1 to 5: mix (N, C, H, W) maps by a softmax over them for each channel."""

    def __init__(
        self, channels: int, branches: int, reduction: int, p: float, norm_cfg: NormCfg = None
    ) -> None:
        super().__init__()
        squeezed = max(channels // reduction, 32)
        self.squeeze = _low_rank(channels, squeezed, p, bias=False)
        self.norm = norm(squeezed, norm_cfg)
        self.score = _low_rank(squeezed, branches * channels, p, bias=True)

    def _normalise(self, z: Tensor) -> Tensor:
        bn = self.norm
        if isinstance(bn, nn.BatchNorm2d) and bn.training and len(z) == 1:
            # One pooled vector has no batch statistics.
            return F.batch_norm(z, bn.running_mean, bn.running_var, bn.weight, bn.bias, eps=bn.eps)
        return bn(z)

    def forward(self, maps: Sequence[Tensor]) -> Tensor:
        # The mean of the sum, without making the sum at full size.
        first, *others = (global_average(x) for x in maps)
        scores = self.score(self._normalise(self.squeeze(sum(others, first))).relu())
        weights = scores.reshape(-1, len(maps), first.shape[1], 1).softmax(1)
        weights = weights.reshape(-1, scores.shape[1], 1, 1).to(first.dtype).chunk(len(maps), 1)
        first, *others = (x * weight for x, weight in zip(maps, weights))
        return sum(others, first)


class B2SE(nn.Module):
    """BN, a BSConv-S for each kernel size, and :class:`BranchSelection`.

    Args:
        kernel_sizes: One for each of the paper's M branches.
        p: The subspace ratio, of the branches and of the attention's two layers.
        reduction: The paper's r. The attention squeezes to ``max(out_channels / r, 32)``.
        loss_weight: The weight of the orthonormal loss.
        share_subspace: Give all branches the same two 1x1s, for hosts whose inputs are wide.
    """

    replaces_norm = True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        stride: int = 1,
        *,
        kernel_sizes: Sequence[int] = (3, 5),
        p: float = 1 / 6,
        reduction: int = 16,
        loss_weight: float = 0.1,
        share_subspace: bool = False,
        norm_cfg: NormCfg = None,
    ) -> None:
        super().__init__()
        if len(kernel_sizes) < 2 or not all(size % 2 for size in kernel_sizes):
            raise InputError(f'B2SE needs two or more odd kernel sizes; got {kernel_sizes}')
        self.norm = norm(in_channels, norm_cfg)
        self.subspaces = nn.ModuleList(
            Subspace(in_channels, out_channels, p, loss_weight, norm_cfg)
            for _ in range(1 if share_subspace else len(kernel_sizes))
        )
        self.blueprints = nn.ModuleList(
            depthwise(out_channels, size, stride, bias=False) for size in kernel_sizes
        )
        self.select = BranchSelection(out_channels, len(kernel_sizes), reduction, p, norm_cfg)

    def forward(self, x: Tensor) -> Tensor:
        x = self.norm(x)
        mixed = [subspace(x) for subspace in self.subspaces]
        return self.select([conv(mixed[i % len(mixed)]) for i, conv in enumerate(self.blueprints)])
