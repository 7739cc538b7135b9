# Stanford Dogs on its own split.
_base_ = 'photos.py'

model = dict(head=dict(num_classes=120))

__data = dict(type='mmhybrid.StanfordDogs', data_root='data/stanford-dogs')
train_dataloader = dict(dataset=dict(__data, split='train'))
val_dataloader = dict(dataset=dict(__data, split='test'))
test_dataloader = dict(dataset=dict(__data, split='test'))
