_base_ = 'vgg16_cirnet-recipe_cifar10.py'

model = dict(backbone=dict(block=dict(type='mmhybrid.GhostModule')))
