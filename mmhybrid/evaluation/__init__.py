"""The registered metric, and the pictures of results."""
