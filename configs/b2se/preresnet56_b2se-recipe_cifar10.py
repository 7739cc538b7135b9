_base_ = '_cifar10.py'

model = dict(
    backbone=dict(
        type='mmhybrid.Embedded',
        host=dict(type='mmhybrid.CIFARResNet', depth=56, preactivation=True),
    ),
    head=dict(in_channels=64),
)
