_base_ = 'yolov3-tiny_b-cat_darknet_voc07.py'

train_dataloader = dict(dataset=dict(subsets=['VOC2007', 'VOC2012']))
train_cfg = dict(max_epochs=300)  # 78,000 steps, as on VOC2007 alone.
