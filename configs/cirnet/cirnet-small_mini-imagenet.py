_base_ = '_mini-imagenet.py'

model = dict(
    backbone=dict(type='mmhybrid.CIRNet', arch='small', final_channels=512),
    head=dict(in_channels=512),
)
