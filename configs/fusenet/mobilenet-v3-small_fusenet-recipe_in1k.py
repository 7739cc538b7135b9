_base_ = '_in1k.py'

model = dict(
    backbone=dict(type='mmpretrain.MobileNetV3', arch='small'),
    head=dict(
        type='StackedLinearClsHead',
        in_channels=576,
        mid_channels=[1024],
        act_cfg=dict(type='HSwish'),
        dropout_rate=0.2,
    ),
)
