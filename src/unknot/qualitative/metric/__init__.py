"""Networks with numbers or instants, as differences between end points."""
