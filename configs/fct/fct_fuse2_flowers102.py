# Ablation: the CNN feeds the first two stages only.
_base_ = 'fct_flowers102.py'

model = dict(backbone=dict(fused_stages=2))
