# What every classifier shares. A data set's file adds the images and the number of classes,
# a family's file the optimiser, and a model's file the backbone.
_base_ = '../runtime.py'

default_scope = 'mmpretrain'
model = dict(
    type='ImageClassifier',
    data_preprocessor=dict(type='ClsDataPreprocessor', to_rgb=True),
    neck=dict(type='GlobalAveragePooling'),
    head=dict(type='LinearClsHead', loss=dict(type='CrossEntropyLoss')),
)

# Names that start with two underscores stay in this file.
__loader = dict(
    num_workers='auto', persistent_workers=True, collate_fn=dict(type='default_collate')
)
store_images = True  # A set that fits is kept in memory, and cropped and flipped by the batch.
train_dataloader = dict(__loader, sampler=dict(type='DefaultSampler', shuffle=True))
val_dataloader = dict(__loader, batch_size=64, sampler=dict(type='DefaultSampler', shuffle=False))
test_dataloader = dict(__loader, batch_size=64, sampler=dict(type='DefaultSampler', shuffle=False))
val_evaluator = dict(type='Accuracy', topk=(1, 5))
test_evaluator = dict(type='Accuracy', topk=(1, 5))

train_cfg = dict(type='EpochBasedTrainLoop', val_interval='auto')
val_cfg = dict(type='ValLoop')
test_cfg = dict(type='TestLoop')
optim_wrapper = dict(type='OptimWrapper')

default_hooks = dict(visualization=dict(type='VisualizationHook', enable=False))
visualizer = dict(type='UniversalVisualizer', vis_backends=[dict(type='LocalVisBackend')])
