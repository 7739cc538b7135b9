# All of Oxford Flowers-102, with each class split 6:2:2.
_base_ = 'photos.py'

model = dict(head=dict(num_classes=102))

__source = dict(
    type='Flowers102',
    data_root='data/flowers102',
    metainfo=dict(classes=[str(number) for number in range(1, 103)]),
)
__data = dict(
    type='mmhybrid.SeededSplit',
    sources=[dict(__source, split='trainval'), dict(__source, split='test')],
    shares=dict(train=6, val=2, test=2),
    seed=0,
)
train_dataloader = dict(dataset=dict(__data, split='train'))
val_dataloader = dict(dataset=dict(__data, split='val'))
test_dataloader = dict(dataset=dict(__data, split='test'))
