_base_ = '../_base_/detection/yolov3-tiny.py'

model = dict(neck=dict(fusion='cat'))
