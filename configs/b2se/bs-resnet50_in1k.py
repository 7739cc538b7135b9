_base_ = 'resnet50_b2se-recipe_in1k.py'

model = dict(backbone=dict(block=dict(type='mmhybrid.BSConvS', p=1 / 6)))
