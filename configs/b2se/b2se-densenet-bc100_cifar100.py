_base_ = 'densenet-bc100_b2se-recipe_cifar100.py'

model = dict(backbone=dict(block=dict(type='mmhybrid.B2SE')))
