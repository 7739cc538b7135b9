# YOLOv3-Tiny under the default recipe.
_base_ = ['../runtime.py', 'voc07.py']

default_scope = 'mmdet'
model = dict(
    type='mmhybrid.YOLODetector',
    data_preprocessor=dict(
        type='mmhybrid.AugmentingPreprocessor',
        mean=[0, 0, 0],
        std=[255, 255, 255],
        bgr_to_rgb=True,
        non_blocking=True,
        augment=dict(mosaic=1.0, scale=(0.5, 1.5)),
    ),
    backbone=dict(type='mmhybrid.DarknetTiny'),
    neck=dict(type='mmhybrid.YOLOv3TinyNeck', fusion='cat'),
    bbox_head=dict(
        type='mmhybrid.YOLOHead',
        num_classes=20,
        strides=(16, 32),
        anchors=[[(26, 36), (60, 64), (70, 140)], [(150, 130), (170, 260), (320, 250)]],
        scale_xy=2.0,
        loss=dict(type='mmhybrid.NearCentreLoss'),
    ),
    test_cfg=dict(score_thr=0.005, nms=dict(type='nms', iou_threshold=0.45)),
)

train_cfg = dict(type='EpochBasedTrainLoop', max_epochs=120, val_interval='auto')
val_cfg = dict(type='ValLoop')
test_cfg = dict(type='TestLoop')
optim_wrapper = dict(
    type='mmhybrid.AutoPrecisionWrapper',
    constructor='mmhybrid.KernelDecayConstructor',
    optimizer=dict(type='AdamW', lr='auto', weight_decay=0.1),
)
param_scheduler = dict(
    type='mmhybrid.WarmupDecayLR',
    convert_to_iter_based=True,
    shape='linear',
    warmup_epochs=3,
    warmup_iters=100,
    floor=0.01,
)
auto_scale_lr = dict(enable=False, base_batch_size=64)

default_hooks = dict(
    average=dict(type='mmhybrid.WeightAverageHook'),
    visualization=dict(type='DetVisualizationHook'),
)
visualizer = dict(type='DetLocalVisualizer', vis_backends=[dict(type='LocalVisBackend')])
