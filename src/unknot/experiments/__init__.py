"""Random instances, the papers' experiments, and runs over many problems."""
