_base_ = 'fusenet-s_in1k.py'

model = dict(backbone=dict(arch='t'))
