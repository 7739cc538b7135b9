_base_ = '_mini-imagenet.py'

model = dict(
    backbone=dict(type='mmpretrain.MobileNetV3', arch='large'),
    head=dict(
        type='StackedLinearClsHead',
        in_channels=960,
        mid_channels=[1280],
        act_cfg=dict(type='HSwish'),
        dropout_rate=0.2,
    ),
)
