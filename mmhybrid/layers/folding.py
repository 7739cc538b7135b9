"""Making a model faster for inference, at the price of no longer training."""

from mmcv.cnn import ConvModule
from torch import nn

from .depthwise import DepthwiseConv2d
from .winograd import WinogradConv2d

LINEAR = nn.Conv2d, DepthwiseConv2d, WinogradConv2d  # Other subclasses may alter their weights.


def fold_batch_norm(model: nn.Module) -> None:
    for module in list(model.modules()):
        if isinstance(module, ConvModule) and module.order[:2] == ('conv', 'norm'):
            norm, plain = module.norm, type(module.conv) in LINEAR
            if plain and isinstance(norm, nn.BatchNorm2d) and norm.affine:
                module.conv = nn.utils.fuse_conv_bn_eval(module.conv, norm)
                setattr(module, module.norm_name, nn.Identity())
                if isinstance(module.conv, WinogradConv2d):
                    module.conv.frozen = True
