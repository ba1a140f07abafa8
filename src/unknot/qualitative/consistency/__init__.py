"""Deciding whether links can all hold, and what follows from them."""
