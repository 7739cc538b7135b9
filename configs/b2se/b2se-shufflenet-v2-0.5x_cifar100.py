_base_ = 'shufflenet-v2-0.5x_b2se-recipe_cifar100.py'

model = dict(backbone=dict(block=dict(type='mmhybrid.B2SE')))
