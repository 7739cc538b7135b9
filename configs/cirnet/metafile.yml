Collections:
- Name: CIRNet
  README: configs/cirnet/README.md
Models:
- Name: cirnet-base_mini-imagenet
  In Collection: CIRNet
  Config: configs/cirnet/cirnet-base_mini-imagenet.py
  Metadata:
    Task: Image Classification
    Training Data: Mini-ImageNet
    Input Size: 224
    Parameters: 1148206
    FLOPs: 200630352
- Name: cirnet-large_mini-imagenet
  In Collection: CIRNet
  Config: configs/cirnet/cirnet-large_mini-imagenet.py
  Metadata:
    Task: Image Classification
    Training Data: Mini-ImageNet
    Input Size: 224
    Parameters: 1938024
    FLOPs: 302876816
- Name: cirnet-large_yolo_voc07
  In Collection: CIRNet
  Config: configs/cirnet/cirnet-large_yolo_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 3957514
    FLOPs: 1820817936
- Name: cirnet-small_cifar10
  In Collection: CIRNet
  Config: configs/cirnet/cirnet-small_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 489775
    FLOPs: 27371920
- Name: cirnet-small_cifar100
  In Collection: CIRNet
  Config: configs/cirnet/cirnet-small_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 535945
    FLOPs: 27418000
- Name: cirnet-small_mini-imagenet
  In Collection: CIRNet
  Config: configs/cirnet/cirnet-small_mini-imagenet.py
  Metadata:
    Task: Image Classification
    Training Data: Mini-ImageNet
    Input Size: 224
    Parameters: 536057
    FLOPs: 95970544
- Name: cirnet-small_yolo_voc07
  In Collection: CIRNet
  Config: configs/cirnet/cirnet-small_yolo_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 2283035
    FLOPs: 919575792
- Name: cirnet-tiny_mini-imagenet
  In Collection: CIRNet
  Config: configs/cirnet/cirnet-tiny_mini-imagenet.py
  Metadata:
    Task: Image Classification
    Training Data: Mini-ImageNet
    Input Size: 224
    Parameters: 374912
    FLOPs: 50745696
- Name: ghostnet_cirnet-recipe_mini-imagenet
  In Collection: CIRNet
  Config: configs/cirnet/ghostnet_cirnet-recipe_mini-imagenet.py
  Metadata:
    Task: Image Classification
    Training Data: Mini-ImageNet
    Input Size: 224
    Parameters: 4029608
    FLOPs: 139998512
- Name: mobilenet-v2_cirnet-recipe_cifar10
  In Collection: CIRNet
  Config: configs/cirnet/mobilenet-v2_cirnet-recipe_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 2236682
    FLOPs: 87976448
- Name: mobilenet-v2_cirnet-recipe_cifar100
  In Collection: CIRNet
  Config: configs/cirnet/mobilenet-v2_cirnet-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 2351972
    FLOPs: 88091648
- Name: mobilenet-v2_cirnet-recipe_mini-imagenet
  In Collection: CIRNet
  Config: configs/cirnet/mobilenet-v2_cirnet-recipe_mini-imagenet.py
  Metadata:
    Task: Image Classification
    Training Data: Mini-ImageNet
    Input Size: 224
    Parameters: 2351972
    FLOPs: 299622272
- Name: mobilenet-v3-large_cirnet-recipe_cifar10
  In Collection: CIRNet
  Config: configs/cirnet/mobilenet-v3-large_cirnet-recipe_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 4214842
    FLOPs: 66459008
- Name: mobilenet-v3-large_cirnet-recipe_cifar100
  In Collection: CIRNet
  Config: configs/cirnet/mobilenet-v3-large_cirnet-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 4330132
    FLOPs: 66574208
- Name: mobilenet-v3-large_cirnet-recipe_mini-imagenet
  In Collection: CIRNet
  Config: configs/cirnet/mobilenet-v3-large_cirnet-recipe_mini-imagenet.py
  Metadata:
    Task: Image Classification
    Training Data: Mini-ImageNet
    Input Size: 224
    Parameters: 4330132
    FLOPs: 215437760
- Name: shufflenet-v2_cirnet-recipe_cifar10
  In Collection: CIRNet
  Config: configs/cirnet/shufflenet-v2_cirnet-recipe_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 1263854
    FLOPs: 45002112
- Name: shufflenet-v2_cirnet-recipe_cifar100
  In Collection: CIRNet
  Config: configs/cirnet/shufflenet-v2_cirnet-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 1356104
    FLOPs: 45094272
- Name: shufflenet-v2_cirnet-recipe_mini-imagenet
  In Collection: CIRNet
  Config: configs/cirnet/shufflenet-v2_cirnet-recipe_mini-imagenet.py
  Metadata:
    Task: Image Classification
    Training Data: Mini-ImageNet
    Input Size: 224
    Parameters: 1356104
    FLOPs: 143986392
- Name: vgg16-cir_cifar10
  In Collection: CIRNet
  Config: configs/cirnet/vgg16-cir_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 4755122
    FLOPs: 91185152
- Name: vgg16-cir_cifar100
  In Collection: CIRNet
  Config: configs/cirnet/vgg16-cir_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 4801292
    FLOPs: 91231232
- Name: vgg16-ghost_cifar10
  In Collection: CIRNet
  Config: configs/cirnet/vgg16-ghost_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 7388458
    FLOPs: 158437376
- Name: vgg16-ghost_cifar100
  In Collection: CIRNet
  Config: configs/cirnet/vgg16-ghost_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 7434628
    FLOPs: 158483456
- Name: vgg16-irb_cifar10
  In Collection: CIRNet
  Config: configs/cirnet/vgg16-irb_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 9707914
    FLOPs: 204876800
- Name: vgg16-irb_cifar100
  In Collection: CIRNet
  Config: configs/cirnet/vgg16-irb_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 9754084
    FLOPs: 204922880
- Name: vgg16_cirnet-recipe_cifar10
  In Collection: CIRNet
  Config: configs/cirnet/vgg16_cirnet-recipe_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 14728266
    FLOPs: 313201664
- Name: vgg16_cirnet-recipe_cifar100
  In Collection: CIRNet
  Config: configs/cirnet/vgg16_cirnet-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 14774436
    FLOPs: 313247744
