_base_ = '_flowers102.py'

model = dict(backbone=dict(type='mmhybrid.FCT'), head=dict(in_channels=512))
