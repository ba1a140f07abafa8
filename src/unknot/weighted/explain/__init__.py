"""What there is to say about a cost network beyond its optimum."""
