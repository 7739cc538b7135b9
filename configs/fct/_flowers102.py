# The FCT paper's recipe, at 384 pixels.
_base_ = '../_base_/classification/flowers102_622.py'

__training = [
    dict(type='LoadImageFromFile'),
    dict(type='RandomResizedCrop', scale=384),
    dict(type='RandomFlip', prob=0.5, direction='horizontal'),
    dict(type='PackInputs'),
]
__scoring = [
    dict(type='LoadImageFromFile'),
    dict(type='ResizeEdge', scale=438, edge='short'),
    dict(type='CenterCrop', crop_size=384),
    dict(type='PackInputs'),
]
train_dataloader = dict(batch_size=32, dataset=dict(pipeline=__training))
val_dataloader = dict(dataset=dict(pipeline=__scoring))
test_dataloader = dict(dataset=dict(pipeline=__scoring))

train_cfg = dict(max_epochs=110)
auto_scale_lr = dict(base_batch_size=32)
optim_wrapper = dict(optimizer=dict(type='AdamW', lr=1e-4, weight_decay=0.01))
param_scheduler = dict(type='CosineAnnealingLR', T_max=20, by_epoch=True)
