"""Building blocks, on torch and ``mmcv.cnn`` alone. Import each from its own module."""
