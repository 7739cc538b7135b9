_base_ = 'cirnet-small_mini-imagenet.py'

model = dict(backbone=dict(arch='tiny'))
