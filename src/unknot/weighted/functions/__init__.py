"""The kinds of cost function. Each file has one kind: its scope, its cost, and what it offers the engines."""
