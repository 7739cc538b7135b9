_base_ = '_in1k.py'

model = dict(
    backbone=dict(
        type='mmhybrid.Embedded',
        host=dict(type='mmpretrain.VGG', depth=16, norm_cfg=dict(type='BN')),
    ),
    neck=dict(type='mmhybrid.FlattenNeck'),
    head=dict(
        type='StackedLinearClsHead',
        in_channels=512 * 7 * 7,
        mid_channels=[4096, 4096],
        dropout_rate=0.5,
    ),
)
