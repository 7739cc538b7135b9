# Our own light detector: CIRNet, B-Cat and a depthwise head. Use this for your own data.
_base_ = '../_base_/detection/yolov3-tiny.py'

model = dict(
    backbone=dict(
        type='mmhybrid.CIRNet',
        arch=dict(stem=16, widths=(24, 56, 128, 256), depths=(1, 2, 4, 5)),
        deep_stem=True,
    ),
    neck=dict(fusion='b-cat', channels=192),
    bbox_head=dict(
        channels=(128, 256),
        depthwise=2,
        anchors=[[(16, 22), (37, 39), (43, 86)], [(92, 80), (105, 160), (197, 154)]],
    ),
)

train_dataloader = dict(dataset=dict(size=256))
__pipeline = [
    dict(step, scale=(256, 256)) if step['type'] == 'Resize' else step
    for step in _base_.test_dataloader.dataset.pipeline
]
val_dataloader = dict(dataset=dict(pipeline=__pipeline))
test_dataloader = dict(dataset=dict(pipeline=__pipeline))
