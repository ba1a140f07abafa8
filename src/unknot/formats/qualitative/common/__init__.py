"""What several formats share: tables, markup, labels, names and dates."""
