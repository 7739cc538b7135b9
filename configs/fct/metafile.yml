Collections:
- Name: FCT
  README: configs/fct/README.md
Models:
- Name: fct_caltech101
  In Collection: FCT
  Config: configs/fct/fct_caltech101.py
  Metadata:
    Task: Image Classification
    Training Data: Caltech-101
    Input Size: 384
    Parameters: 24883237
    FLOPs: 8533017088
- Name: fct_flowers102
  In Collection: FCT
  Config: configs/fct/fct_flowers102.py
  Metadata:
    Task: Image Classification
    Training Data: Flowers-102
    Input Size: 384
    Parameters: 24883750
    FLOPs: 8533017600
- Name: fct_fuse1_flowers102
  In Collection: FCT
  Config: configs/fct/fct_fuse1_flowers102.py
  Metadata:
    Task: Image Classification
    Training Data: Flowers-102
    Input Size: 384
    Parameters: 12476838
    FLOPs: 4794731520
- Name: fct_fuse2_flowers102
  In Collection: FCT
  Config: configs/fct/fct_fuse2_flowers102.py
  Metadata:
    Task: Image Classification
    Training Data: Flowers-102
    Input Size: 384
    Parameters: 13069606
    FLOPs: 6041103360
- Name: fct_fuse3_flowers102
  In Collection: FCT
  Config: configs/fct/fct_fuse3_flowers102.py
  Metadata:
    Task: Image Classification
    Training Data: Flowers-102
    Input Size: 384
    Parameters: 15434790
    FLOPs: 7287143424
- Name: fct_transformer-only_flowers102
  In Collection: FCT
  Config: configs/fct/fct_transformer-only_flowers102.py
  Metadata:
    Task: Image Classification
    Training Data: Flowers-102
    Input Size: 384
    Parameters: 12311654
    FLOPs: 3396701184
- Name: fct_yolo_voc07
  In Collection: FCT
  Config: configs/fct/fct_yolo_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 416
    Parameters: 10511702
    FLOPs: 9219807488
- Name: resnet18_fct-recipe_caltech101
  In Collection: FCT
  Config: configs/fct/resnet18_fct-recipe_caltech101.py
  Metadata:
    Task: Image Classification
    Training Data: Caltech-101
    Input Size: 384
    Parameters: 11228325
    FLOPs: 5329701376
- Name: resnet18_fct-recipe_flowers102
  In Collection: FCT
  Config: configs/fct/resnet18_fct-recipe_flowers102.py
  Metadata:
    Task: Image Classification
    Training Data: Flowers-102
    Input Size: 384
    Parameters: 11228838
    FLOPs: 5329701888
- Name: resnet50_fct-recipe_caltech101
  In Collection: FCT
  Config: configs/fct/resnet50_fct-recipe_caltech101.py
  Metadata:
    Task: Image Classification
    Training Data: Caltech-101
    Input Size: 384
    Parameters: 23714981
    FLOPs: 12011382784
- Name: resnet50_fct-recipe_flowers102
  In Collection: FCT
  Config: configs/fct/resnet50_fct-recipe_flowers102.py
  Metadata:
    Task: Image Classification
    Training Data: Flowers-102
    Input Size: 384
    Parameters: 23717030
    FLOPs: 12011384832
- Name: vit-base_fct-recipe_caltech101
  In Collection: FCT
  Config: configs/fct/vit-base_fct-recipe_caltech101.py
  Metadata:
    Task: Image Classification
    Training Data: Caltech-101
    Input Size: 384
    Parameters: 86168165
    FLOPs: 55483660032
- Name: vit-base_fct-recipe_flowers102
  In Collection: FCT
  Config: configs/fct/vit-base_fct-recipe_flowers102.py
  Metadata:
    Task: Image Classification
    Training Data: Flowers-102
    Input Size: 384
    Parameters: 86168934
    FLOPs: 55483660800
