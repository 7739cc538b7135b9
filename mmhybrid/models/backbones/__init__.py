from .darknet_tiny import DarknetTiny

__all__ = ['DarknetTiny']
