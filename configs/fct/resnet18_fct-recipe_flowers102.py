# The baseline, and FCT's CNN branch alone.
_base_ = '_flowers102.py'

model = dict(backbone=dict(type='mmpretrain.ResNet', depth=18), head=dict(in_channels=512))
