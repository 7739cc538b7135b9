_base_ = '_flowers102.py'

model = dict(backbone=dict(type='mmpretrain.ResNet', depth=50), head=dict(in_channels=2048))
