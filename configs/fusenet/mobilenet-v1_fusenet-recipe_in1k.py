_base_ = '_in1k.py'

model = dict(backbone=dict(type='mmhybrid.MobileNetV1'), head=dict(in_channels=1024))
