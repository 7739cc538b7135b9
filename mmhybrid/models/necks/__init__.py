from .pyramids import FusionFPN, FusionPAFPN
from .tiny import YOLOv3TinyNeck
from .yolo import FusionCSPNeXtPAFPN, FusionYOLOV3Neck, FusionYOLOXPAFPN

__all__ = [
    'FusionCSPNeXtPAFPN',
    'FusionFPN',
    'FusionPAFPN',
    'FusionYOLOV3Neck',
    'FusionYOLOXPAFPN',
    'YOLOv3TinyNeck',
]
