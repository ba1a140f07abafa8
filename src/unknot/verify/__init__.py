"""Rechecks answers from the models alone. Nothing here imports a solver."""
