_base_ = 'resnet110_b2se-recipe_cifar10.py'

model = dict(backbone=dict(block=dict(type='mmhybrid.B2SE')))
