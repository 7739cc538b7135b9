# Ablation: EF blocks in stage 2, and six blocks in stage 3.
_base_ = 'fusenet-s_in1k.py'

model = dict(backbone=dict(layout='EEFF', arch=dict(_delete_=True, base='s', repeats=(2, 6, 6, 1))))
