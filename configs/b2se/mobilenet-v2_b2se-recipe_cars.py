# Train the ImageNet config first: no weights come with the package.
_base_ = '_cars.py'

model = dict(
    backbone=dict(
        type='mmhybrid.Embedded',
        host=dict(type='mmpretrain.MobileNetV2'),
        init_cfg=dict(
            type='Pretrained', checkpoint='work_dirs/mobilenet-v2_b2se-recipe_in1k/final.pth'
        ),
    ),
    head=dict(in_channels=1280),
)
