_base_ = '../yolov3_tiny/yolov3-tiny_b-cat_voc07.py'

model = dict(backbone=dict(type='mmhybrid.FuseNet', arch='t'))
