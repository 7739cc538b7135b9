# Oxford Flowers-102 on its own split. The set numbers its classes and does not name them.
_base_ = 'photos.py'

model = dict(head=dict(num_classes=102))

__data = dict(
    type='Flowers102',
    data_root='data/flowers102',
    metainfo=dict(classes=[str(number) for number in range(1, 103)]),
)
train_dataloader = dict(dataset=dict(__data, split='trainval'))
val_dataloader = dict(dataset=dict(__data, split='test'))
test_dataloader = dict(dataset=dict(__data, split='test'))
