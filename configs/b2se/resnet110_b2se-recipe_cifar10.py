_base_ = '_cifar10_340e.py'

model = dict(
    backbone=dict(type='mmhybrid.Embedded', host=dict(type='mmhybrid.CIFARResNet', depth=110)),
    head=dict(in_channels=64),
)
