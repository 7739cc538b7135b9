_base_ = 'vgg16_cirnet-recipe_cifar100.py'

model = dict(backbone=dict(block=dict(type='mmhybrid.InvertedResidual')))
