"""Running and exporting models. Only what handles a checkpoint imports torch or a host library."""
