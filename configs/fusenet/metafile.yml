Collections:
- Name: FuseNet
  README: configs/fusenet/README.md
Models:
- Name: deit-small_fusenet-recipe_in1k
  In Collection: FuseNet
  Config: configs/fusenet/deit-small_fusenet-recipe_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 22050664
    FLOPs: 4598882304
- Name: densenet121_fusenet-recipe_in1k
  In Collection: FuseNet
  Config: configs/fusenet/densenet121_fusenet-recipe_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 7978856
    FLOPs: 2834161664
- Name: efficientnet-b0_fusenet-recipe_in1k
  In Collection: FuseNet
  Config: configs/fusenet/efficientnet-b0_fusenet-recipe_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 5288548
    FLOPs: 385814752
- Name: fusenet-b_in1k
  In Collection: FuseNet
  Config: configs/fusenet/fusenet-b_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 14668028
    FLOPs: 4615964256
- Name: fusenet-b_learned-position_in1k
  In Collection: FuseNet
  Config: configs/fusenet/fusenet-b_learned-position_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 14945564
    FLOPs: 4589958584
- Name: fusenet-s_depthwise_in1k
  In Collection: FuseNet
  Config: configs/fusenet/fusenet-s_depthwise_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 1450642
    FLOPs: 703256512
- Name: fusenet-s_eeff-6-6_in1k
  In Collection: FuseNet
  Config: configs/fusenet/fusenet-s_eeff-6-6_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 3748162
    FLOPs: 759284032
- Name: fusenet-s_eeff_in1k
  In Collection: FuseNet
  Config: configs/fusenet/fusenet-s_eeff_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 4916866
    FLOPs: 998454208
- Name: fusenet-s_in1k
  In Collection: FuseNet
  Config: configs/fusenet/fusenet-s_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 5886418
    FLOPs: 2002463680
- Name: fusenet-s_swapped_in1k
  In Collection: FuseNet
  Config: configs/fusenet/fusenet-s_swapped_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 5238802
    FLOPs: 2287281472
- Name: fusenet-s_yolo_voc07
  In Collection: FuseNet
  Config: configs/fusenet/fusenet-s_yolo_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 7052848
    FLOPs: 9676945600
- Name: fusenet-t_in1k
  In Collection: FuseNet
  Config: configs/fusenet/fusenet-t_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 2434852
    FLOPs: 921194208
- Name: fusenet-t_yolo_voc07
  In Collection: FuseNet
  Config: configs/fusenet/fusenet-t_yolo_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 3548330
    FLOPs: 5271777568
- Name: mobilenet-v1_fusenet-recipe_in1k
  In Collection: FuseNet
  Config: configs/fusenet/mobilenet-v1_fusenet-recipe_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 4231976
    FLOPs: 568740352
- Name: mobilenet-v2_fusenet-recipe_in1k
  In Collection: FuseNet
  Config: configs/fusenet/mobilenet-v2_fusenet-recipe_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 3504872
    FLOPs: 300774272
- Name: mobilenet-v3-small_fusenet-recipe_in1k
  In Collection: FuseNet
  Config: configs/fusenet/mobilenet-v3-small_fusenet-recipe_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 2542856
    FLOPs: 56510400
- Name: shufflenet-v2_fusenet-recipe_in1k
  In Collection: FuseNet
  Config: configs/fusenet/shufflenet-v2_fusenet-recipe_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 2278604
    FLOPs: 144907992
