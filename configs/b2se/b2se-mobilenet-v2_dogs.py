# Train the ImageNet config first: no weights come with the package.
_base_ = 'mobilenet-v2_b2se-recipe_dogs.py'

model = dict(
    backbone=dict(
        block=dict(type='mmhybrid.B2SE', share_subspace=True),
        init_cfg=dict(checkpoint='work_dirs/b2se-mobilenet-v2_in1k/final.pth'),
    )
)
