Collections:
- Name: hybrid-nano
  README: configs/hybrid_nano/README.md
Models:
- Name: hybrid-nano
  In Collection: hybrid-nano
  Config: configs/hybrid_nano/hybrid-nano.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 256
    Parameters: 1375094
    FLOPs: 167021312
- Name: hybrid-nano_short_voc07
  In Collection: hybrid-nano
  Config: configs/hybrid_nano/hybrid-nano_short_voc07.py
  Metadata:
    Task: Object Detection
    Training Data: VOC2007
    Input Size: 256
    Parameters: 1375094
    FLOPs: 167021312
