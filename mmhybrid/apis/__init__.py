"""The Python API: a module for each job, so that each imports only what it needs."""
