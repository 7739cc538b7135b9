# The peer: YOLOv3-Tiny's layers under MMDetection's own YOLO head, assigner, pipeline and runner.
# MMDetection has no such backbone or neck, so those two are ours. training.py fills in the data.
_base_ = 'mmdet::yolo/yolov3_mobilenetv2_8xb24-ms-416-300e_coco.py'

model = dict(
    backbone=dict(_delete_=True, type='mmhybrid.DarknetTiny', out_indices=(2, 3)),
    neck=dict(_delete_=True, type='mmhybrid.YOLOv3TinyNeck'),
    bbox_head=dict(
        in_channels=[384, 256],
        out_channels=[256, 512],
        featmap_strides=[16, 32],
        anchor_generator=dict(
            base_sizes=[[(10, 14), (23, 27), (37, 58)], [(81, 82), (135, 169), (344, 319)]],
            strides=[16, 32],
        ),
    ),
)
train_dataloader = dict(
    dataset=dict(
        dataset=dict(
            pipeline=[
                dict(type='LoadImageFromFile'),
                dict(type='LoadAnnotations', with_bbox=True),
                dict(type='Expand', mean=[124, 116, 104], to_rgb=True, ratio_range=(1, 2)),
                dict(type='MinIoURandomCrop', min_ious=(0.4, 0.5, 0.6, 0.7, 0.8, 0.9)),
                dict(type='Resize', scale=(416, 416), keep_ratio=False),
                dict(type='RandomFlip', prob=0.5),
                dict(type='PhotoMetricDistortion'),
                dict(type='PackDetInputs'),
            ]
        )
    )
)
