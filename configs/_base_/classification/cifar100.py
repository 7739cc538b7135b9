_base_ = 'cifar10.py'

model = dict(
    data_preprocessor=dict(mean=[129.3, 124.1, 112.4], std=[68.2, 65.4, 70.4]),
    head=dict(num_classes=100),
)

__source = dict(type='CIFAR100', data_root='data/cifar100')
train_dataloader = dict(dataset=dict(source=__source))
val_dataloader = dict(dataset=dict(source=__source))
test_dataloader = dict(dataset=dict(source=__source))
