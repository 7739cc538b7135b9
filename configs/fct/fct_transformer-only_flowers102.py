# Ablation: the stem and the transformer branch alone.
_base_ = 'fct_flowers102.py'

model = dict(backbone=dict(fused_stages=0))
