_base_ = '_in1k.py'

model = dict(
    backbone=dict(type='mmhybrid.FuseNet', arch='s', final_channels=512), head=dict(in_channels=512)
)
