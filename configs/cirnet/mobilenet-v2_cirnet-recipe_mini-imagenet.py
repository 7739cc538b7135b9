_base_ = '_mini-imagenet.py'

model = dict(backbone=dict(type='mmpretrain.MobileNetV2'), head=dict(in_channels=1280))
