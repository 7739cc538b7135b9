# The neck takes strides 16 and 32, so the stage at stride 64 is not built.
_base_ = '../yolov3_tiny/yolov3-tiny_b-cat_voc07.py'

model = dict(backbone=dict(type='mmhybrid.FCT', out_indices=(1, 2)))
