_base_ = '_caltech101.py'

model = dict(backbone=dict(type='mmhybrid.FCT'), head=dict(in_channels=512))
