# What detectors and classifiers share. Our hooks are default hooks, so that a child config's
# custom_hooks add to them. Switch one off with None.
runner_type = 'mmhybrid.Runner'
default_hooks = dict(
    runtime_info=dict(type='mmhybrid.RunInfoHook'),
    logger=dict(type='LoggerHook', interval=50),
    checkpoint=dict(type='mmhybrid.CheckpointHook', interval=1, max_keep_ckpts=2),
    compile=dict(type='mmhybrid.CompileHook', kernels='auto', graphs='auto'),
    report=dict(type='mmhybrid.ReportHook'),
)
env_cfg = dict(
    cudnn_benchmark=True,
    mp_cfg=dict(mp_start_method='fork', opencv_num_threads=0),
    dist_cfg=dict(backend='nccl'),
)
log_processor = dict(window_size=50, by_epoch=True)
log_level = 'INFO'
randomness = dict(seed=0)
load_from = None
resume = False
