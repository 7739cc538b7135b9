_base_ = 'yolov3-tiny_b-cat_voc07.py'

train_dataloader = dict(dataset=dict(subsets=['VOC2007', 'VOC2012']))
