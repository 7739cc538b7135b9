from .tiny import YOLOv3TinyNeck

__all__ = ['YOLOv3TinyNeck']
