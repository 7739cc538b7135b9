_base_ = 'retinanet_r50_b-add_coco.py'

model = dict(
    backbone=dict(_delete_=True, type='mmhybrid.FuseNet', arch='t'),
    neck=dict(in_channels=[16, 24, 24, 48]),
)
