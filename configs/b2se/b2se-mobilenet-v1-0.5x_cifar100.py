_base_ = 'mobilenet-v1-0.5x_b2se-recipe_cifar100.py'

model = dict(backbone=dict(block=dict(type='mmhybrid.B2SE')))
