_base_ = 'mmdet::yolo/yolov3_mobilenetv2_8xb24-ms-416-300e_coco.py'

model = dict(neck=dict(type='mmhybrid.FusionYOLOV3Neck', fusion='b-cat'))
