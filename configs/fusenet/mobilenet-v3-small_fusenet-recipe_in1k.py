_base_ = '_in1k.py'

model = dict(backbone=dict(type='mmpretrain.MobileNetV3', arch='small'), head=dict(in_channels=576))
