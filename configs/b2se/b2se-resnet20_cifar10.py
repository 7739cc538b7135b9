_base_ = 'resnet20_b2se-recipe_cifar10.py'

model = dict(backbone=dict(block=dict(type='mmhybrid.B2SE')))
