from .losses import DarknetLoss, NearCentreLoss
from .yolo import YOLOHead

__all__ = ['DarknetLoss', 'NearCentreLoss', 'YOLOHead']
