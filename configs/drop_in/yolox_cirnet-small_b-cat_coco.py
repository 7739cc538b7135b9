_base_ = 'yolox_s_b-cat_coco.py'

model = dict(
    backbone=dict(_delete_=True, type='mmhybrid.CIRNet', arch='small', out_indices=(1, 2, 3)),
    neck=dict(in_channels=[56, 112, 216]),
)
