# The B2SE paper's recipe.
_base_ = '../_base_/classification/cifar10.py'

train_cfg = dict(max_epochs=300)
optim_wrapper = dict(optimizer=dict(type='SGD', lr=0.1, momentum=0.9, weight_decay=1e-4))
param_scheduler = dict(
    type='mmhybrid.WarmupDecayLR',
    convert_to_iter_based=True,
    warmup_epochs=5,
    shape='steps',
    milestones=(0.5, 0.75),
)
