"""One module for each file format, and the registry that chooses between them."""
