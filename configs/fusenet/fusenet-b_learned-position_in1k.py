# Ablation: ViT's position table.
_base_ = 'fusenet-s_in1k.py'

model = dict(backbone=dict(arch='b', position='learned'))
