# Not in the paper: a depthwise 3x3 in the local path.
_base_ = 'fusenet-s_in1k.py'

model = dict(backbone=dict(depthwise_local=True))
