# The run that made the shipped weights. It is sized for two hours of one CPU core.
_base_ = 'hybrid-nano.py'

model = dict(data_preprocessor=dict(grow_from=0.5, augment=dict(mosaic=0.5, scale=(0.6, 1.4))))

train_dataloader = dict(batch_size=32)
train_cfg = dict(max_epochs=44, val_interval=44)
optim_wrapper = dict(optimizer=dict(type='mmhybrid.Muon', lr=0.005))
param_scheduler = dict(warmup_epochs=1)
