from .. import flatten, orthonormal
from .cirnet import CIRNet
from .darknet_tiny import DarknetTiny
from .embedded import Embedded
from .fct import FCT
from .fusenet import FuseNet
from .hosts import CIFARResNet, MobileNetV1

__all__ = [
    'FCT',
    'CIFARResNet',
    'CIRNet',
    'DarknetTiny',
    'Embedded',
    'FuseNet',
    'MobileNetV1',
    'flatten',
    'orthonormal',
]
