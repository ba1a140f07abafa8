"""Formats of qualitative networks. Each reader can also edit the links that it read, in place."""
