Collections:
- Name: YOLOv3-Tiny with attention fusion
  README: configs/yolov3_tiny/README.md
Models:
- Name: yolov3-tiny_a-add_darknet_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_a-add_darknet_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8517670
    FLOPs: 2541998592
- Name: yolov3-tiny_a-add_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_a-add_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8517670
    FLOPs: 2541998592
- Name: yolov3-tiny_a-cat_darknet_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_a-cat_darknet_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8861606
    FLOPs: 2735903232
- Name: yolov3-tiny_a-cat_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_a-cat_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8861606
    FLOPs: 2735903232
- Name: yolov3-tiny_add_darknet_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_add_darknet_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8451878
    FLOPs: 2541933056
- Name: yolov3-tiny_add_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_add_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8451878
    FLOPs: 2541933056
- Name: yolov3-tiny_b-add_darknet_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_b-add_darknet_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8583462
    FLOPs: 2542064128
- Name: yolov3-tiny_b-add_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_b-add_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8583462
    FLOPs: 2542064128
- Name: yolov3-tiny_b-cat_darknet_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_b-cat_darknet_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8796070
    FLOPs: 2735837696
- Name: yolov3-tiny_b-cat_darknet_voc0712
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_b-cat_darknet_voc0712.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007+2012
    Input Size: 416
    Parameters: 8796070
    FLOPs: 2735837696
- Name: yolov3-tiny_b-cat_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_b-cat_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8796070
    FLOPs: 2735837696
- Name: yolov3-tiny_b-cat_voc0712
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_b-cat_voc0712.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007+2012
    Input Size: 416
    Parameters: 8796070
    FLOPs: 2735837696
- Name: yolov3-tiny_cat_darknet_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_cat_darknet_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8713766
    FLOPs: 2735755776
- Name: yolov3-tiny_cat_voc07
  In Collection: YOLOv3-Tiny with attention fusion
  Config: configs/yolov3_tiny/yolov3-tiny_cat_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 8713766
    FLOPs: 2735755776
