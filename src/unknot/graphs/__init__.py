"""Graph algorithms that both problems use."""
