_base_ = 'bs-resnet50_in1k.py'

model = dict(backbone=dict(host=dict(type='mmpretrain.SEResNet')))
