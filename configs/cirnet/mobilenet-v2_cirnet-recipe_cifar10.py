_base_ = '_cifar10.py'

model = dict(
    backbone=dict(
        type='mmhybrid.Embedded', host=dict(type='mmpretrain.MobileNetV2'), small_input=True
    ),
    head=dict(in_channels=1280),
)
