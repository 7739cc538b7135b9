"""Data sets, the image store, batch augmentation, checks and downloads."""
