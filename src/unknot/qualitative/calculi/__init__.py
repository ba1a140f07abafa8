"""What relations mean: base relations, their compositions, and the labels that name them."""
