"""What there is to say about an inconsistent network beyond one repair."""
