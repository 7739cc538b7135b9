Import:
- configs/yolov3_tiny/metafile.yml
- configs/hybrid_nano/metafile.yml
- configs/fusenet/metafile.yml
- configs/fct/metafile.yml
- configs/cirnet/metafile.yml
- configs/b2se/metafile.yml
