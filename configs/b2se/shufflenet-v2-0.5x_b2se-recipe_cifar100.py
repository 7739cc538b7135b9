_base_ = '_cifar100.py'

model = dict(
    backbone=dict(
        type='mmhybrid.Embedded',
        host=dict(type='mmpretrain.ShuffleNetV2', widen_factor=0.5),
        small_input=True,
    ),
    head=dict(in_channels=1024),
)
