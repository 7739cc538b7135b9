_base_ = '_in1k.py'

model = dict(backbone=dict(type='mmpretrain.DenseNet', arch='121'), head=dict(in_channels=1024))
