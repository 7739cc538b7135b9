# Mini-ImageNet's 100 class folders, each split 8:2.
_base_ = 'photos.py'

model = dict(head=dict(num_classes=100))

__data = dict(
    type='mmhybrid.SeededSplit',
    sources=[dict(type='CustomDataset', data_root='data/mini-imagenet')],
    shares=dict(train=8, test=2),
    seed=0,
)
train_dataloader = dict(dataset=dict(__data, split='train'))
val_dataloader = dict(dataset=dict(__data, split='test'))
test_dataloader = dict(dataset=dict(__data, split='test'))
