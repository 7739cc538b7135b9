# The blocks take the expanded maps, so a subspace for each branch would add 30 to 40 %.
_base_ = 'mobilenet-v2_b2se-recipe_in1k.py'

model = dict(backbone=dict(block=dict(type='mmhybrid.B2SE', share_subspace=True)))
