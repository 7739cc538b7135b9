# Ablation: EF blocks in stage 2.
_base_ = 'fusenet-s_in1k.py'

model = dict(backbone=dict(layout='EEFF'))
