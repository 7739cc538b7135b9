"""ResNet's basic block, in its first and its pre-activation form (He et al.)."""

from torch import Tensor, nn

from .common import NormCfg, conv_norm, norm


class BasicBlock(nn.Module):
    """Two 3x3 convolutions and a shortcut, which is a 1x1 where the shape changes."""

    def __init__(
        self, in_channels: int, out_channels: int, stride: int, norm_cfg: NormCfg = None
    ) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            conv_norm(in_channels, out_channels, 3, stride, act='ReLU', norm_cfg=norm_cfg),
            conv_norm(out_channels, out_channels, 3, norm_cfg=norm_cfg),
        )
        self.shortcut: nn.Module = nn.Identity()
        if stride > 1 or in_channels != out_channels:
            self.shortcut = conv_norm(in_channels, out_channels, 1, stride, norm_cfg=norm_cfg)

    def forward(self, x: Tensor) -> Tensor:
        return (self.branch(x) + self.shortcut(x)).relu_()


class PreActivationBlock(nn.Module):
    """The same with BN and ReLU before each convolution, and nothing after the sum."""

    def __init__(
        self, in_channels: int, out_channels: int, stride: int, norm_cfg: NormCfg = None
    ) -> None:
        super().__init__()
        self.activate = nn.Sequential(norm(in_channels, norm_cfg), nn.ReLU(inplace=True))
        self.branch = nn.Sequential(
            conv_norm(in_channels, out_channels, 3, stride, act='ReLU', norm_cfg=norm_cfg),
            nn.Conv2d(out_channels, out_channels, 3, padding=1, bias=False),
        )
        self.shortcut = None
        if stride > 1 or in_channels != out_channels:
            self.shortcut = nn.Conv2d(in_channels, out_channels, 1, stride, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        activated = self.activate(x)
        return self.branch(activated) + (x if self.shortcut is None else self.shortcut(activated))
