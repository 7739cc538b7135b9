# Fine-tuning. The B2SE paper gives no figures for it, so these are ours.
_base_ = '../_base_/classification/cars.py'

train_cfg = dict(max_epochs=100)
train_dataloader = dict(batch_size=64)
auto_scale_lr = dict(base_batch_size=64)
optim_wrapper = dict(optimizer=dict(type='SGD', lr=0.01, momentum=0.9, weight_decay=1e-4))
param_scheduler = dict(
    type='mmhybrid.WarmupDecayLR', convert_to_iter_based=True, warmup_epochs=5, shape='cosine'
)
