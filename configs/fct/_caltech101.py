# The same recipe on Caltech-101's 101 object folders, each split 6:2:2.
_base_ = '_flowers102.py'

model = dict(head=dict(num_classes=101))

__data = dict(
    sources=[dict(type='CustomDataset', data_root='data/caltech-101/101_ObjectCategories')],
    exclude=['BACKGROUND_Google'],
)
train_dataloader = dict(dataset=__data)
val_dataloader = dict(dataset=__data)
test_dataloader = dict(dataset=__data)
