_base_ = '_in1k.py'

model = dict(backbone=dict(type='mmpretrain.MobileNetV2'), head=dict(in_channels=1280))
