_base_ = 'resnet20_b2se-recipe_cifar100.py'

model = dict(backbone=dict(block=dict(type='mmhybrid.BSConvS')))
