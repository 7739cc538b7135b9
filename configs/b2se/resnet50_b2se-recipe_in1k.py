_base_ = '_in1k.py'

model = dict(
    backbone=dict(type='mmhybrid.Embedded', host=dict(type='mmpretrain.ResNet', depth=50)),
    head=dict(in_channels=2048),
)
