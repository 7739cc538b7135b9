_base_ = '_cifar100.py'

model = dict(
    backbone=dict(
        type='mmhybrid.Embedded',
        host=dict(type='mmpretrain.MobileNetV3', arch='large'),
        small_input=True,
    ),
    head=dict(
        type='StackedLinearClsHead',
        in_channels=960,
        mid_channels=[1280],
        act_cfg=dict(type='HSwish'),
        dropout_rate=0.2,
    ),
)
