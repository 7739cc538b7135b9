"""The runner, optimiser, schedule, hooks and model files."""
