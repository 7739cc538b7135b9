# CIFAR-10, with ResNet's augmentation: pad, crop and flip.
_base_ = 'classifier.py'

model = dict(
    data_preprocessor=dict(mean=[125.3, 123.0, 113.9], std=[63.0, 62.1, 66.7]),
    head=dict(num_classes=10),
)

__source = dict(type='CIFAR10', data_root='data/cifar10', download=False)
__training = dict(
    type='mmhybrid.BGRArrays',
    source=dict(__source, split='train'),
    pipeline=[
        dict(type='RandomCrop', crop_size=32, padding=4),
        dict(type='RandomFlip', prob=0.5, direction='horizontal'),
        dict(type='PackInputs'),
    ],
)
__scored = dict(
    type='mmhybrid.BGRArrays',
    source=dict(__source, split='test'),
    # The resize is for prediction, where images come in any size.
    pipeline=[dict(type='Resize', scale=(32, 32)), dict(type='PackInputs')],
)
train_dataloader = dict(batch_size=128, dataset=__training)
val_dataloader = dict(dataset=__scored)
test_dataloader = dict(dataset=__scored)
auto_scale_lr = dict(base_batch_size=128)
