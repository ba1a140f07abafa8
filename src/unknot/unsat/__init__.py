"""Optimising from unsatisfiable cores, for any problem that supplies an oracle."""
