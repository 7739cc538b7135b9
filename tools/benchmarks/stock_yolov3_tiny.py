# The peer: YOLOv3-Tiny's layers under MMDetection's own YOLO head, assigner, pipeline and runner.
# MMDetection has no such backbone or neck, so those two are ours. They run PyTorch's usual
# kernels here, because a stock detector's maps are not channels-last. Benchmarks fill in the data.
_base_ = 'mmdet::yolo/yolov3_mobilenetv2_8xb24-ms-416-300e_coco.py'

model = dict(
    data_preprocessor=dict(mean=[0, 0, 0], std=[255, 255, 255]),
    backbone=dict(_delete_=True, type='mmhybrid.DarknetTiny', out_indices=(2, 3)),
    neck=dict(_delete_=True, type='mmhybrid.YOLOv3TinyNeck'),
    bbox_head=dict(
        num_classes=20,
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
test_dataloader = dict(
    batch_size=8,
    dataset=dict(
        _delete_=True,
        type='VOCDataset',
        ann_file='VOC2007/ImageSets/Main/test.txt',
        data_prefix=dict(sub_data_root='VOC2007/'),
        test_mode=True,
        pipeline=[
            dict(type='LoadImageFromFile'),
            dict(type='Resize', scale=(416, 416), keep_ratio=False),
            dict(type='LoadAnnotations', with_bbox=True),
            dict(type='PackDetInputs'),
        ],
    ),
)
test_evaluator = dict(_delete_=True, type='VOCMetric', metric='mAP', eval_mode='11points')
