# MMPreTrain has no GhostNet of its own, so this one needs timm.
_base_ = '_mini-imagenet.py'

model = dict(
    backbone=dict(type='mmpretrain.TIMMBackbone', model_name='ghostnet_100'),
    head=dict(in_channels=1280),
)
