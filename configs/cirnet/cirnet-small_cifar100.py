_base_ = '_cifar100.py'

model = dict(
    backbone=dict(type='mmhybrid.CIRNet', arch='small', small_input=True, final_channels=512),
    head=dict(in_channels=512),
)
