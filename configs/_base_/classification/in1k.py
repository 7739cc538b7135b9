# ImageNet-1K, scored on its validation set.
_base_ = 'photos.py'

model = dict(head=dict(num_classes=1000))

__data = dict(type='ImageNet', data_root='data/imagenet')
train_dataloader = dict(dataset=dict(__data, split='train'))
val_dataloader = dict(dataset=dict(__data, split='val'))
test_dataloader = dict(dataset=dict(__data, split='val'))
