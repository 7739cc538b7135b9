# Pascal VOC2007 at 416 pixels: train on trainval, score on test.
# Names that start with two underscores stay in this file.
__data = dict(
    type='mmhybrid.DetectionDataset',
    data_root='data/VOCdevkit',
    metainfo=dict(
        classes=(
            'aeroplane', 'bicycle', 'bird', 'boat', 'bottle', 'bus', 'car', 'cat', 'chair', 'cow',
            'diningtable', 'dog', 'horse', 'motorbike', 'person', 'pottedplant', 'sheep', 'sofa',
            'train', 'tvmonitor',
        ),
    ),
)  # fmt: skip
__scored = dict(
    __data,
    test_mode=True,
    pipeline=[
        dict(type='LoadImageFromFile'),
        dict(type='Resize', scale=(416, 416), keep_ratio=False),
        dict(type='LoadAnnotations', with_bbox=True),
        dict(
            type='PackDetInputs',
            meta_keys=('img_id', 'img_path', 'ori_shape', 'img_shape', 'scale_factor'),
        ),
    ],
)
__loader = dict(
    batch_size=8, num_workers='auto', sampler=dict(type='DefaultSampler', shuffle=False)
)

# With no pipeline, the images are kept as uint8 and the model's preprocessor augments them.
train_dataloader = dict(
    batch_size='auto',
    num_workers='auto',
    sampler=dict(type='DefaultSampler', shuffle=True),
    collate_fn=dict(type='mmhybrid.collate'),
    dataset=dict(__data, split='training', size=416),
)
val_dataloader = dict(__loader, dataset=dict(__scored, split='validation'))
test_dataloader = dict(__loader, dataset=dict(__scored, split='testing'))
val_evaluator = dict(type='mmhybrid.VOCMetric')
test_evaluator = dict(type='mmhybrid.VOCMetric')
