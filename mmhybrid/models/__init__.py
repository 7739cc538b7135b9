"""Importing this registers every model component."""

from mmhybrid.data import preprocessor

from . import backbones, detector, heads, necks

__all__ = ['backbones', 'detector', 'heads', 'necks', 'preprocessor']
