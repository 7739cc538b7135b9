_base_ = '_mini-imagenet.py'

model = dict(backbone=dict(type='mmpretrain.MobileNetV3', arch='large'), head=dict(in_channels=960))
