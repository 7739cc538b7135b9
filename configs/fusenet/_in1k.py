# The FuseNet paper's recipe, for 8 devices. With fewer, pass --auto-scale-lr.
_base_ = '../_base_/classification/in1k.py'

train_cfg = dict(max_epochs=300)
train_dataloader = dict(
    batch_size=128,
    dataset=dict(
        pipeline=[
            dict(type='LoadImageFromFile'),
            dict(type='RandomResizedCrop', scale=224),
            dict(type='RandomFlip', prob=0.5, direction='horizontal'),
            dict(type='RandomFlip', prob=0.5, direction='vertical'),
            dict(type='PackInputs'),
        ]
    ),
)
auto_scale_lr = dict(base_batch_size=1024)
optim_wrapper = dict(optimizer=dict(type='AdamW', lr=2e-4, weight_decay=0.01))
param_scheduler = dict(
    type='mmhybrid.WarmupDecayLR', convert_to_iter_based=True, warmup_epochs=5, shape='cosine'
)
