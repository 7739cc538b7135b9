_base_ = '_cifar10.py'

model = dict(
    backbone=dict(
        type='mmhybrid.Embedded',
        host=dict(
            type='mmpretrain.DenseNet',
            arch=dict(growth_rate=12, depths=[16, 16, 16], init_channels=24),
        ),
        small_input=True,
    ),
    head=dict(in_channels=342),
)
