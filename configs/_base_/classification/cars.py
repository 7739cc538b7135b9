# Stanford Cars on its own split.
_base_ = 'photos.py'

model = dict(head=dict(num_classes=196))

__data = dict(type='StanfordCars', data_root='data/stanford-cars')
train_dataloader = dict(dataset=dict(__data, split='train'))
val_dataloader = dict(dataset=dict(__data, split='test'))
test_dataloader = dict(dataset=dict(__data, split='test'))
