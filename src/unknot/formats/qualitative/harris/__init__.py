"""Harris matrices, in their several layouts."""
