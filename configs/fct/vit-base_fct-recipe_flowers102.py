_base_ = '_flowers102.py'

model = dict(
    backbone=dict(type='mmpretrain.VisionTransformer', arch='base', img_size=384),
    head=dict(in_channels=768),
    neck=None,
)
