"""The step between VGG's maps and its dense layers, which MMPreTrain keeps inside its backbone."""

from torch import Tensor, nn

from mmhybrid.registry import MODELS


@MODELS.register_module()
class FlattenNeck(nn.Module):
    """The last (N, C, H, W) map as (N, CHW)."""

    def forward(self, maps: tuple[Tensor, ...]) -> tuple[Tensor]:
        return (maps[-1].flatten(1),)
