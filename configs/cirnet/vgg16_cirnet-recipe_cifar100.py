_base_ = '_cifar100.py'

model = dict(
    backbone=dict(
        type='mmhybrid.Embedded',
        host=dict(type='mmpretrain.VGG', depth=16, norm_cfg=dict(type='BN')),
    ),
    head=dict(in_channels=512),
)
