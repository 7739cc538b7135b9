# The paper's ResNet study: the usual 300 epochs, and 40 more at the last rate, 0.001.
_base_ = '_cifar10.py'

train_cfg = dict(max_epochs=340)
param_scheduler = dict(milestones=(150 / 340, 225 / 340))
