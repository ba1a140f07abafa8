"""Branch and bound on MPLP bounds, explored by hybrid best-first search."""
