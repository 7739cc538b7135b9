"""A depthwise convolution that avoids the CPU's slow bf16 kernels."""

import torch
from torch import Tensor, nn


class DepthwiseConv2d(nn.Conv2d):
    """Trains in fp32 under a CPU's autocast, unless it is a 3x3 of stride 1.

    In bf16, oneDNN's backward pass takes over ten times as long with a stride, and twice as long
    for a larger kernel.
    """

    def forward(self, x: Tensor) -> Tensor:
        mixed = x.is_cpu and x.requires_grad and x.dtype != self.weight.dtype
        if not mixed or (self.kernel_size, self.stride) == ((3, 3), (1, 1)):
            return super().forward(x)
        with torch.autocast('cpu', enabled=False):
            return super().forward(x.to(self.weight.dtype)).to(x.dtype)
