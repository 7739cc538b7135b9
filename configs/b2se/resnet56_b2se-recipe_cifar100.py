_base_ = '_cifar100.py'

model = dict(
    backbone=dict(type='mmhybrid.Embedded', host=dict(type='mmhybrid.CIFARResNet', depth=56)),
    head=dict(in_channels=64),
)
