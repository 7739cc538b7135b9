_base_ = '_in1k.py'

model = dict(
    backbone=dict(type='mmpretrain.VisionTransformer', arch='deit-small'),
    head=dict(in_channels=384),
    neck=None,
)
