"""One minimisation from start to end, and the choice of engines for it."""
