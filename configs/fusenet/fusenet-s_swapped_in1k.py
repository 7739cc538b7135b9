# Ablation: nine blocks in stage 2 and six in stage 3.
_base_ = 'fusenet-s_in1k.py'

model = dict(backbone=dict(arch=dict(_delete_=True, base='s', repeats=(2, 9, 6, 1))))
