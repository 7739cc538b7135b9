Collections:
- Name: B2SE
  README: configs/b2se/README.md
Models:
- Name: b2se-densenet-bc100_cifar10
  In Collection: B2SE
  Config: configs/b2se/b2se-densenet-bc100_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 623290
    FLOPs: 205895004
- Name: b2se-densenet-bc100_cifar100
  In Collection: B2SE
  Config: configs/b2se/b2se-densenet-bc100_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 654160
    FLOPs: 205925784
- Name: b2se-mobilenet-v1-0.5x_cifar100
  In Collection: B2SE
  Config: configs/b2se/b2se-mobilenet-v1-0.5x_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 892964
    FLOPs: 49533504
- Name: b2se-mobilenet-v1_cifar100
  In Collection: B2SE
  Config: configs/b2se/b2se-mobilenet-v1_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 3125676
    FLOPs: 172161824
- Name: b2se-mobilenet-v1_yolo_voc07
  In Collection: B2SE
  Config: configs/b2se/b2se-mobilenet-v1_yolo_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 6311518
    FLOPs: 3348741408
- Name: b2se-mobilenet-v2-0.5x_cifar100
  In Collection: B2SE
  Config: configs/b2se/b2se-mobilenet-v2-0.5x_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 827420
    FLOPs: 30332640
- Name: b2se-mobilenet-v2_cars
  In Collection: B2SE
  Config: configs/b2se/b2se-mobilenet-v2_cars.py
  Metadata:
    Task: Image Classification
    Training Data: Stanford Cars
    Input Size: 224
    Parameters: 2485776
    FLOPs: 341305600
- Name: b2se-mobilenet-v2_cifar100
  In Collection: B2SE
  Config: configs/b2se/b2se-mobilenet-v2_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 2362800
    FLOPs: 95711680
- Name: b2se-mobilenet-v2_dogs
  In Collection: B2SE
  Config: configs/b2se/b2se-mobilenet-v2_dogs.py
  Metadata:
    Task: Image Classification
    Training Data: Stanford Dogs
    Input Size: 224
    Parameters: 2388420
    FLOPs: 341208320
- Name: b2se-mobilenet-v2_flowers102
  In Collection: B2SE
  Config: configs/b2se/b2se-mobilenet-v2_flowers102.py
  Metadata:
    Task: Image Classification
    Training Data: Flowers-102
    Input Size: 224
    Parameters: 2365362
    FLOPs: 341185280
- Name: b2se-mobilenet-v2_in1k
  In Collection: B2SE
  Config: configs/b2se/b2se-mobilenet-v2_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 3515700
    FLOPs: 342334720
- Name: b2se-preresnet56_cifar10
  In Collection: B2SE
  Config: configs/b2se/b2se-preresnet56_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 226214
    FLOPs: 30129216
- Name: b2se-preresnet56_cifar100
  In Collection: B2SE
  Config: configs/b2se/b2se-preresnet56_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 232064
    FLOPs: 30134976
- Name: b2se-resnet110_cifar10
  In Collection: B2SE
  Config: configs/b2se/b2se-resnet110_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 447086
    FLOPs: 59241984
- Name: b2se-resnet20_cifar10
  In Collection: B2SE
  Config: configs/b2se/b2se-resnet20_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 75926
    FLOPs: 10720704
- Name: b2se-resnet50_in1k
  In Collection: B2SE
  Config: configs/b2se/b2se-resnet50_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 15520764
    FLOPs: 2504454880
- Name: b2se-resnet50_yolo_voc07
  In Collection: B2SE
  Config: configs/b2se/b2se-resnet50_yolo_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 18988842
    FLOPs: 10738345184
- Name: b2se-resnet56_cifar10
  In Collection: B2SE
  Config: configs/b2se/b2se-resnet56_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 224390
    FLOPs: 30129216
- Name: b2se-shufflenet-v2-0.5x_cifar100
  In Collection: B2SE
  Config: configs/b2se/b2se-shufflenet-v2-0.5x_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 486044
    FLOPs: 13514112
- Name: b2se-shufflenet-v2_cifar100
  In Collection: B2SE
  Config: configs/b2se/b2se-shufflenet-v2_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 1417168
    FLOPs: 53529316
- Name: b2se-vgg16_in1k
  In Collection: B2SE
  Config: configs/b2se/b2se-vgg16_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 125269996
    FLOPs: 1658393920
- Name: b2se-vgg19_cifar10
  In Collection: B2SE
  Config: configs/b2se/b2se-vgg19_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 2205258
    FLOPs: 39064928
- Name: b2se-vgg19_cifar100
  In Collection: B2SE
  Config: configs/b2se/b2se-vgg19_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 2251428
    FLOPs: 39111008
- Name: bs-resnet50_in1k
  In Collection: B2SE
  Config: configs/b2se/bs-resnet50_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 14705634
    FLOPs: 2360796672
- Name: bs-seresnet50_in1k
  In Collection: B2SE
  Config: configs/b2se/bs-seresnet50_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 17236626
    FLOPs: 2363311616
- Name: bsconv-s-resnet20_cifar100
  In Collection: B2SE
  Config: configs/b2se/bsconv-s-resnet20_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 33292
    FLOPs: 4749568
- Name: bsconv-s-resnet56_cifar100
  In Collection: B2SE
  Config: configs/b2se/bsconv-s-resnet56_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 83692
    FLOPs: 12564736
- Name: bsconv-u-resnet20_cifar100
  In Collection: B2SE
  Config: configs/b2se/bsconv-u-resnet20_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 46804
    FLOPs: 7502080
- Name: bsconv-u-resnet56_cifar100
  In Collection: B2SE
  Config: configs/b2se/bsconv-u-resnet56_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 126100
    FLOPs: 20035840
- Name: densenet-bc100_b2se-recipe_cifar10
  In Collection: B2SE
  Config: configs/b2se/densenet-bc100_b2se-recipe_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 769210
    FLOPs: 287929692
- Name: densenet-bc100_b2se-recipe_cifar100
  In Collection: B2SE
  Config: configs/b2se/densenet-bc100_b2se-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 800080
    FLOPs: 287960472
- Name: mobilenet-v1-0.5x_b2se-recipe_cifar100
  In Collection: B2SE
  Config: configs/b2se/mobilenet-v1-0.5x_b2se-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 869892
    FLOPs: 45357056
- Name: mobilenet-v1_b2se-recipe_cifar100
  In Collection: B2SE
  Config: configs/b2se/mobilenet-v1_b2se-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 3309476
    FLOPs: 175648768
- Name: mobilenet-v2-0.5x_b2se-recipe_cifar100
  In Collection: B2SE
  Config: configs/b2se/mobilenet-v2-0.5x_b2se-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 815780
    FLOPs: 28084224
- Name: mobilenet-v2_b2se-recipe_cars
  In Collection: B2SE
  Config: configs/b2se/mobilenet-v2_b2se-recipe_cars.py
  Metadata:
    Task: Image Classification
    Training Data: Stanford Cars
    Input Size: 224
    Parameters: 2474948
    FLOPs: 299745152
- Name: mobilenet-v2_b2se-recipe_cifar100
  In Collection: B2SE
  Config: configs/b2se/mobilenet-v2_b2se-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 2351972
    FLOPs: 88091648
- Name: mobilenet-v2_b2se-recipe_dogs
  In Collection: B2SE
  Config: configs/b2se/mobilenet-v2_b2se-recipe_dogs.py
  Metadata:
    Task: Image Classification
    Training Data: Stanford Dogs
    Input Size: 224
    Parameters: 2377592
    FLOPs: 299647872
- Name: mobilenet-v2_b2se-recipe_flowers102
  In Collection: B2SE
  Config: configs/b2se/mobilenet-v2_b2se-recipe_flowers102.py
  Metadata:
    Task: Image Classification
    Training Data: Flowers-102
    Input Size: 224
    Parameters: 2354534
    FLOPs: 299624832
- Name: mobilenet-v2_b2se-recipe_in1k
  In Collection: B2SE
  Config: configs/b2se/mobilenet-v2_b2se-recipe_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 3504872
    FLOPs: 300774272
- Name: preresnet56_b2se-recipe_cifar10
  In Collection: B2SE
  Config: configs/b2se/preresnet56_b2se-recipe_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 855578
    FLOPs: 125747840
- Name: preresnet56_b2se-recipe_cifar100
  In Collection: B2SE
  Config: configs/b2se/preresnet56_b2se-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 861428
    FLOPs: 125753600
- Name: resnet110_b2se-recipe_cifar10
  In Collection: B2SE
  Config: configs/b2se/resnet110_b2se-recipe_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 1730714
    FLOPs: 253149824
- Name: resnet20_b2se-recipe_cifar10
  In Collection: B2SE
  Config: configs/b2se/resnet20_b2se-recipe_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 272474
    FLOPs: 40813184
- Name: resnet20_b2se-recipe_cifar100
  In Collection: B2SE
  Config: configs/b2se/resnet20_b2se-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 278324
    FLOPs: 40818944
- Name: resnet50_b2se-recipe_in1k
  In Collection: B2SE
  Config: configs/b2se/resnet50_b2se-recipe_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 25557032
    FLOPs: 4089184256
- Name: resnet56_b2se-recipe_cifar10
  In Collection: B2SE
  Config: configs/b2se/resnet56_b2se-recipe_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 855770
    FLOPs: 125747840
- Name: resnet56_b2se-recipe_cifar100
  In Collection: B2SE
  Config: configs/b2se/resnet56_b2se-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 861620
    FLOPs: 125753600
- Name: shufflenet-v2-0.5x_b2se-recipe_cifar100
  In Collection: B2SE
  Config: configs/b2se/shufflenet-v2-0.5x_b2se-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 444292
    FLOPs: 10994176
- Name: shufflenet-v2_b2se-recipe_cifar100
  In Collection: B2SE
  Config: configs/b2se/shufflenet-v2_b2se-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 1356104
    FLOPs: 45094272
- Name: vgg16_b2se-recipe_in1k
  In Collection: B2SE
  Config: configs/b2se/vgg16_b2se-recipe_in1k.py
  Metadata:
    Task: Image Classification
    Training Data: ImageNet-1k
    Input Size: 224
    Parameters: 138365992
    FLOPs: 15470264320
- Name: vgg19_b2se-recipe_cifar10
  In Collection: B2SE
  Config: configs/b2se/vgg19_b2se-recipe_cifar10.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-10
    Input Size: 32
    Parameters: 20040522
    FLOPs: 398136320
- Name: vgg19_b2se-recipe_cifar100
  In Collection: B2SE
  Config: configs/b2se/vgg19_b2se-recipe_cifar100.py
  Metadata:
    Task: Image Classification
    Training Data: CIFAR-100
    Input Size: 32
    Parameters: 20086692
    FLOPs: 398182400
