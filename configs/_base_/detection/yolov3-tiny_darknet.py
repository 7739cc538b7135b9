# YOLOv3-Tiny under darknet's loss, augmentation and schedule, in which the paper trained.
_base_ = 'yolov3-tiny.py'

model = dict(
    data_preprocessor=dict(
        augment=dict(
            mosaic=0, scale=(1, 1), aspect=0.3, shift=0, hue=0.1, saturation=1.5, exposure=1.5
        ),
        size_factors=(305 / 416, 623 / 416),  # 320 to 608 pixels, each as likely.
    ),
    neck=dict(gate='linear'),
    bbox_head=dict(
        anchors=[[(10, 14), (23, 27), (37, 58)], [(81, 82), (135, 169), (344, 319)]],
        scale_xy=1.0,
        loss=dict(type='mmhybrid.DarknetLoss'),
    ),
)

train_dataloader = dict(batch_size=64)
train_cfg = dict(max_epochs=1000)  # 79,000 steps on VOC2007. The paper reports about 80,000.
optim_wrapper = dict(optimizer=dict(type='SGD', lr=0.001, momentum=0.9, weight_decay=5e-4))
param_scheduler = dict(
    shape='steps', milestones=(0.8, 0.9), warmup_epochs=0, warmup_iters=1000, warmup_power=4
)
default_hooks = dict(average=None)
