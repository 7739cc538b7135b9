"""What needs neither torch nor a host library, so that exports run and data is checked without."""
