# The CIRBlock paper's recipe.
_base_ = '../_base_/classification/mini-imagenet.py'

train_cfg = dict(max_epochs=100)
train_dataloader = dict(batch_size=32)
auto_scale_lr = dict(base_batch_size=32)
optim_wrapper = dict(optimizer=dict(type='SGD', lr=0.1, momentum=0.9, weight_decay=1e-4))
param_scheduler = dict(
    type='mmhybrid.WarmupDecayLR', convert_to_iter_based=True, warmup_epochs=5, shape='cosine'
)
