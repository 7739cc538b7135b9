_base_ = 'resnet56_b2se-recipe_cifar100.py'

model = dict(backbone=dict(block=dict(type='mmhybrid.BSConvU')))
