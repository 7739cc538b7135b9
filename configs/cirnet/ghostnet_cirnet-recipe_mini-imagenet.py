# MMPreTrain has no GhostNet of its own, so this one needs timm.
_base_ = '_mini-imagenet.py'

model = dict(
    _delete_=True,
    type='TimmClassifier',
    model_name='ghostnet_100',
    num_classes=100,
    data_preprocessor=_base_.model.data_preprocessor,
)
