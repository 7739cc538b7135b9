_base_ = 'faster-rcnn_r50_b-add_coco.py'

model = dict(
    backbone=dict(
        _delete_=True,
        type='mmhybrid.Embedded',
        host=dict(type='mmdet.ResNet', depth=50),
        block=dict(type='mmhybrid.B2SE'),
    )
)
