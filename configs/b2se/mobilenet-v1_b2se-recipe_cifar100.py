_base_ = '_cifar100.py'

model = dict(
    backbone=dict(
        type='mmhybrid.Embedded', host=dict(type='mmhybrid.MobileNetV1'), small_input=True
    ),
    head=dict(in_channels=1024),
)
